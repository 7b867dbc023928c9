//! `maul-rooms`, on loopback. Nothing here starts WebRTC, which would use every interface: `tests/internet/run` does that.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use async_tungstenite::tungstenite::client::{IntoClientRequest, client_with_config};
use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use async_tungstenite::tungstenite::{Message, WebSocket};
use maul_webrtc::protocol::{Credentials, MemberKey, Notice, Refusal, Request, VERSION, to_json};
use maul_webrtc::{Error, RoomBuilder, RoomCode};

const PATIENCE: Duration = Duration::from_secs(30);

struct Server {
    process: Child,
    address: SocketAddr,
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Server {
    fn start(options: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_maul-rooms"));
        command.args(["--listen", "127.0.0.1:0"]).args(options).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut process, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { process, address: line.trim().strip_prefix("listening on ws://").unwrap().parse().unwrap() }
    }

    fn connect(&self, from: Ipv4Addr) -> TcpStream {
        let socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
        socket.bind(&SocketAddr::from((from, 0)).into()).unwrap();
        socket.connect(&self.address.into()).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.into()
    }

    fn get(&self, path: &str) -> String {
        let (mut stream, mut answer) = (self.connect(Ipv4Addr::LOCALHOST), String::new());
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    fn open(&self, path: &str, from: Ipv4Addr, forwarded_for: &str) -> Client {
        let mut request = format!("ws://{}{path}", self.address).into_client_request().unwrap();
        request.headers_mut().insert("x-forwarded-for", forwarded_for.parse().unwrap());
        let config = WebSocketConfig::default().read_buffer_size(1024);
        Client(client_with_config(request, self.connect(from), Some(config)).unwrap().0)
    }

    fn call(&self, path: &str, token: u8, may_create: bool) -> Client {
        self.open(path, Ipv4Addr::LOCALHOST, "").enter(token, may_create)
    }
}

struct Client(WebSocket<TcpStream>);

struct Welcome {
    code: RoomCode,
    me: MemberKey,
    others: Vec<MemberKey>,
    turn: Option<Credentials>,
}

impl Client {
    fn enter(mut self, token: u8, may_create: bool) -> Self {
        self.send(&Request::Enter { version: VERSION, token: [token; 16], may_create });
        self
    }

    fn send(&mut self, request: &Request) {
        _ = self.0.send(Message::text(to_json(request)));
    }

    /// `None` once the server has hung up.
    fn next(&mut self) -> Option<Notice> {
        self.0
            .read()
            .ok()
            .filter(Message::is_text)
            .map(|message| serde_json::from_str(message.to_text().unwrap()).unwrap())
    }

    fn welcome(&mut self) -> Welcome {
        match self.next() {
            Some(Notice::Welcome { code, me, others, turn }) => Welcome { code, me, others, turn },
            other => panic!("{other:?}"),
        }
    }

    /// After anything else that it is sent.
    fn refusal(mut self) -> Option<Refusal> {
        std::iter::from_fn(|| self.next())
            .find_map(|notice| if let Notice::Refused(refusal) = notice { Some(refusal) } else { None })
    }
}

#[test]
fn members_of_a_room_hear_of_each_other_and_nobody_else_does() {
    let server = Server::start(&["--first-letters", "kq"]);
    let (mut first, mut outsider) = (server.call("/new", 1, true), server.call("/new", 3, true));
    let (Welcome { code, me: host, others, turn }, elsewhere) = (first.welcome(), outsider.welcome());
    assert!(others.is_empty() && turn.is_none() && code != elsewhere.code);
    assert!(code.as_str().len() == 8 && code.as_str().starts_with(['K', 'Q']), "{code}");

    let mut second = server.call(&format!("/room/{}", code.to_string().to_lowercase()), 2, false);
    let guest = second.welcome();
    assert_eq!((&guest.code, guest.others), (&code, vec![host]));
    assert!(matches!(first.next(), Some(Notice::Joined(member)) if member == guest.me));
    outsider.send(&Request::Signal { to: host, data: "from outside".to_owned() });
    outsider.send(&Request::Ping);
    assert!(matches!(outsider.next(), Some(Notice::Pong { turn: None })));
    second.send(&Request::Signal { to: host, data: "an offer".to_owned() });
    assert!(matches!(first.next(), Some(Notice::Signal { from, data }) if from == guest.me && data == "an offer"));

    // It comes back from another address, before its old connection is known to be dead.
    let mut again = server.call(&format!("/room/{code}"), 2, true);
    assert!(again.welcome().me == guest.me && second.next().is_none());
    drop((second, again));
    assert!(
        matches!([first.next(), first.next()], [Some(Notice::Joined(_)), Some(Notice::Left(member))] if member == guest.me)
    );
    assert!(server.get("/health").ends_with(r#"{"members":2,"ok":true,"rooms":2}"#));
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let server = Server::start(&["--max-rooms", "2", "--max-members", "2"]);
    let mut held = [("/room/a", 1), ("/room/a", 2), ("/room/b", 3)].map(|(path, token)| server.call(path, token, true));
    held.iter_mut().for_each(|client| _ = client.welcome());
    let refusal_of = |path, may_create| server.call(path, 4, may_create).refusal();
    assert_eq!(refusal_of("/room/a", true), Some(Refusal::RoomFull));
    assert_eq!(refusal_of("/new", true), Some(Refusal::ServerFull));
    assert_eq!(refusal_of("/room/c", false), Some(Refusal::NoSuchRoom));
    assert_eq!(refusal_of("/room/%0A%2F", true), Some(Refusal::BadCode));
    for (first_message, refusal) in [
        (r#"{"enter":{"version":99,"other":0}}"#.to_owned(), Refusal::Version),
        (r#""ping""#.to_owned(), Refusal::BadMessage),
        ("x".repeat(20_000), Refusal::MessageTooLong),
    ] {
        let mut client = server.open("/room/b", Ipv4Addr::LOCALHOST, "");
        client.0.send(Message::text(first_message)).unwrap();
        assert_eq!(client.refusal(), Some(refusal));
    }
    let [.., mut chatty] = held;
    (0..20).for_each(|_| chatty.send(&Request::Signal { to: [0; 16], data: "x".repeat(16_000) }));
    assert_eq!(chatty.refusal(), Some(Refusal::TooManyMessages));
}

#[test]
fn one_address_gets_so_many_attempts_and_connections_whatever_it_says_of_itself() {
    for is_behind_proxy in [false, true] {
        let options = ["--max-attempts", "3", "--max-connections", "2", "--behind-proxy"];
        let server = Server::start(&options[..4 + usize::from(is_behind_proxy)]);
        let call = |forwarded_for: &str| server.open("/new", Ipv4Addr::LOCALHOST, forwarded_for).enter(1, true);
        let mut held = [call("192.0.2.1, 192.0.2.9"), call("192.0.2.2, 192.0.2.9")];
        held.iter_mut().for_each(|client| _ = client.welcome());
        assert_eq!(call("192.0.2.9").refusal(), Some(Refusal::TooManyConnections));
        assert_eq!(call("192.0.2.9").refusal(), Some(Refusal::TooManyAttempts));
        assert_eq!(matches!(call("192.0.2.8").next(), Some(Notice::Welcome { .. })), is_behind_proxy);
    }
}

#[test]
fn a_room_is_freed_when_it_is_empty_or_idle() {
    let server = Server::start(&["--idle", "1"]);
    let mut pair = [1, 2].map(|token| server.call("/room/pair", token, true));
    pair.iter_mut().for_each(|client| _ = client.welcome());
    server.call("/room/left", 3, true).welcome();
    assert_eq!(server.call("/room/alone", 4, true).refusal(), Some(Refusal::Idle));
    assert!(server.get("/health").ends_with(r#"{"members":2,"ok":true,"rooms":1}"#));
}

/// `tests/internet/run` shows that coturn takes them.
#[test]
fn turn_credentials_expire_and_are_renewed_however_the_secret_was_saved() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use ring::hmac;

    for saved in ["north", "north\n", "\u{feff}north\r\n"] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, saved).unwrap();
        let server = Server::start(&["--turn-secret-file", file.path().to_str().unwrap(), "--turn-lifetime", "2"]);
        let (mut client, before) = (server.call("/new", 1, true), SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs());
        let Credentials { username, password } = client.welcome().turn.unwrap();
        let expiry: u64 = username.split(':').next().unwrap().parse().unwrap();
        assert!((before + 1..before + 2 + PATIENCE.as_secs()).contains(&expiry), "{username} at {before}");
        let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, b"north");
        hmac::verify(&key, username.as_bytes(), &BASE64_STANDARD.decode(password).unwrap()).unwrap();
        std::thread::sleep(Duration::from_millis(1100));
        client.send(&Request::Ping);
        assert!(matches!(client.next(), Some(Notice::Pong { turn: Some(fresh) }) if fresh.username > username));
    }
}

#[test]
fn it_serves_a_page_beside_its_rooms() {
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::write(folder.path().join("index.html"), "a game").unwrap();
    let server = Server::start(&["--serve", folder.path().to_str().unwrap()]);
    assert!(server.get("/").ends_with("a game") && server.get("/health").contains(r#""ok":true"#));
    assert!(!server.get("/../../etc/passwd").contains("200 OK"));
    server.call("/new", 1, true).welcome();
}

#[test]
fn bad_usage_exits_with_2_and_says_why() {
    let (taken, empty) = (Server::start(&[]), tempfile::NamedTempFile::new().unwrap());
    for (arguments, message) in [
        (["--listen", &taken.address.to_string()], "in use"),
        (["--turn-secret-file", empty.path().to_str().unwrap()], "it must hold the secret alone"),
        (["--first-letters", "A"], "they must be among"),
        (["--serve", "no such folder"], "it is not a folder"),
    ] {
        let output = Command::new(env!("CARGO_BIN_EXE_maul-rooms")).args(arguments).output().unwrap();
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(message),
            "{output:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn it_closes_its_rooms_and_exits_cleanly_when_it_is_told_to() {
    for has_stalled_request in [false, true] {
        let mut server = Server::start(&[]);
        let mut stalled = has_stalled_request.then(|| server.connect(Ipv4Addr::LOCALHOST));
        stalled.iter_mut().for_each(|stream| stream.write_all(b"GET /hea").unwrap());
        let mut client = server.call("/new", 1, true);
        client.welcome();
        let kill = format!("kill -TERM {}", server.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(client.0.read().is_ok_and(|message| message.is_close()) || has_stalled_request);
        assert!(server.process.wait().unwrap().success());
    }
}

#[test]
fn a_game_is_told_that_there_is_no_such_room() {
    let server = Server::start(&[]);
    let (room, began) =
        (RoomBuilder::new(format!("http://{}/", server.address)).join("bcdf ghjk").unwrap(), Instant::now());
    let error = loop {
        match room.update(Duration::from_millis(1)) {
            Ok(is_ready) => assert!(!is_ready && began.elapsed() < PATIENCE),
            Err(error) => break error,
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    assert!(
        matches!(error, Error::NoSuchRoom(_)) && error.to_string().starts_with("there is no room BCDF-GHJK. Check")
    );
}

/// Only Linux has all of 127.0.0.0/8 on loopback, and tells a process's memory in this way.
#[cfg(target_os = "linux")]
#[test]
fn two_thousand_rooms_of_two_take_under_300_megabytes() {
    assert!(rlimit::increase_nofile_limit(5000).unwrap() >= 5000);
    let (server, mut held) = (Server::start(&["--quiet"]), Vec::new());
    for room in 0..2000u16 {
        let from = Ipv4Addr::new(127, 1, (room >> 8) as u8, room as u8);
        let mut host = server.open("/new", from, "").enter(1, true);
        let Welcome { code, me, .. } = host.welcome();
        let mut guest = server.open(&format!("/room/{code}"), from, "").enter(2, false);
        let other = guest.welcome().me;
        // As long as a browser's offer and answer.
        guest.send(&Request::Signal { to: me, data: "x".repeat(2000) });
        host.send(&Request::Signal { to: other, data: "x".repeat(2000) });
        held.push([host, guest]);
    }
    for [host, guest] in &mut held {
        let heard = [host.next(), host.next(), guest.next()];
        assert!(matches!(heard, [_, Some(Notice::Signal { .. }), Some(Notice::Signal { .. })]));
    }
    assert!(server.get("/health").ends_with(r#"{"members":4000,"ok":true,"rooms":2000}"#));
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kilobytes: u32 = peak.trim_end_matches("kB").trim().parse().unwrap();
    println!("{} MB", kilobytes / 1000);
    assert!(kilobytes < 290_000);
}
