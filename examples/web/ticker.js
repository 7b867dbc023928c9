// A worker that wakes the page sixty times a second. A hidden tab gets no animation frames and one timer a second, which would
// slow the match for everyone, but a worker's timers run on.

setInterval(() => postMessage(null), 1000 / 60);
