//! The files of `maul-core` depend on each other without a cycle, and so do its top-level modules.
//!
//! A file depends on the file that defines each name it uses. A re-export is only a way to get there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Such as `["solver", "bodies"]`.
type ModulePath = Vec<String>;
type Graph = BTreeMap<String, BTreeSet<String>>;

/// One leaf of a `use` tree. A glob's last segment is `*`.
struct Import {
    path: Vec<String>,
    is_reexport: bool,
}

#[derive(Default)]
struct File {
    imports: Vec<Import>,
    /// Every path in its code, single names too.
    mentions: BTreeSet<Vec<String>>,
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

/// Names, `::` and other marks, without comments, strings and unit tests.
fn tokens(source: &str) -> Vec<String> {
    let code = source.split("\nmod tests {").next().unwrap_or_default().replace("\\\"", "");
    let code = String::from_iter(code.lines().flat_map(|line| [line.split("//").next().unwrap_or_default(), " "]));
    let (mut tokens, mut previous) = (Vec::<String>::new(), ' ');
    let is_in_name = |mark: char| mark.is_alphanumeric() || mark == '_' || mark == '$';
    for mark in code.split('"').step_by(2).flat_map(str::chars) {
        let continues = (is_in_name(mark) && is_in_name(previous)) || (mark == ':' && previous == ':');
        match tokens.last_mut() {
            Some(token) if continues => token.push(mark),
            _ if mark.is_whitespace() => {}
            _ => tokens.push(mark.into()),
        }
        previous = mark;
    }
    tokens
}

/// The leaves of the tree that `tokens` spell, between `use` and its semicolon.
fn leaves(tokens: &[String]) -> Vec<Vec<String>> {
    let (mut leaves, mut path, mut branches) = (Vec::new(), Vec::new(), vec![0]);
    for token in tokens.iter().map(String::as_str).chain([","]) {
        let stem = branches[branches.len() - 1];
        match token {
            "::" => {}
            "{" => branches.push(path.len()),
            "," | "}" => {
                if path.len() > stem {
                    leaves.push(Vec::from_iter(path.iter().filter(|segment| *segment != "self").cloned()));
                }
                if token == "}" {
                    branches.pop();
                }
                path.truncate(branches[branches.len() - 1]);
            }
            segment => path.push(segment.to_owned()),
        }
    }
    leaves
}

impl File {
    fn parse(source: &str) -> Self {
        let (tokens, mut file, mut at) = (tokens(source), Self::default(), 0);
        while at < tokens.len() {
            let start = at;
            at += 1;
            if tokens[start] == "use" && tokens[at] != "<" {
                at += tokens[at..].iter().position(|token| token == ";").unwrap();
                let is_reexport = start > 0 && ["pub", ")"].contains(&tokens[start - 1].as_str());
                file.imports
                    .extend(leaves(&tokens[start + 1..at]).into_iter().map(|path| Import { path, is_reexport }));
            } else if tokens[start] == "mod" {
                at += 1;
            } else if is_name(&tokens[start]) && (start == 0 || tokens[start - 1] != "::") {
                while at + 1 < tokens.len() && tokens[at] == "::" && is_name(&tokens[at + 1]) {
                    at += 2;
                }
                file.mentions.insert(tokens[start..at].iter().step_by(2).cloned().collect());
            }
        }
        file
    }
}

struct Crate(BTreeMap<ModulePath, File>);

impl Crate {
    fn read(&mut self, folder: &Path, module: &[String]) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let inner = [module, &[name.to_owned()]].concat();
            if path.is_dir() {
                self.read(&path, &inner);
            } else {
                let module = if ["lib", "mod"].contains(&name) { module.to_vec() } else { inner };
                self.0.insert(module, File::parse(&std::fs::read_to_string(path).unwrap()));
            }
        }
    }

    /// The file that `path` leads to from `module`. For another crate's item, that is the last file on the way.
    fn resolve(&self, module: &[String], path: &[String]) -> ModulePath {
        let Some((first, rest)) = path.split_first() else { return module.to_vec() };
        let (child, imports) = ([module, &path[..1]].concat(), &self.0[module].imports);
        if first == "crate" {
            return self.resolve(&[], rest);
        } else if first == "super" {
            return self.resolve(&module[..module.len() - 1], rest);
        } else if self.0.contains_key(&child) {
            return self.resolve(&child, rest);
        }
        if let Some(import) = imports.iter().find(|import| import.path.len() > 1 && import.path.last() == Some(first)) {
            return self.resolve(module, &[&import.path, rest].concat());
        }
        let mut sources = self.globs(module, true).into_iter();
        sources.find(|source| self.0[source].mentions.contains(&path[..1])).unwrap_or_else(|| module.to_vec())
    }

    /// The modules of this crate whose every name `module` imports, or re-exports.
    fn globs(&self, module: &[String], is_reexport: bool) -> Vec<ModulePath> {
        let is_ours = |name: &String| {
            name == "crate" || name == "super" || self.0.contains_key(&[module, std::slice::from_ref(name)].concat())
        };
        let imports = self.0[module].imports.iter().filter(|import| import.is_reexport == is_reexport);
        let stems = imports.filter_map(|import| import.path.strip_suffix(&["*".to_owned()]));
        stems.filter(|stem| is_ours(&stem[0])).map(|stem| self.resolve(module, stem)).collect()
    }

    /// The files whose names `module` uses.
    fn dependencies(&self, module: &[String]) -> BTreeSet<ModulePath> {
        let (file, globs) = (&self.0[module], self.globs(module, false));
        let imports = file.imports.iter().filter(|import| !import.is_reexport);
        let mut used = BTreeSet::from_iter(imports.map(|import| self.resolve(module, &import.path)));
        // A lone name in lower case may be a variable that is called like a module.
        for path in file.mentions.iter().filter(|path| path.len() > 1 || path[0].starts_with(char::is_uppercase)) {
            let found = self.resolve(module, path);
            if found == module {
                used.extend(globs.iter().map(|source| self.resolve(source, path)));
            }
            used.insert(found);
        }
        used
    }

    /// Who depends on whom, with each module cut to `depth` segments.
    fn graph(&self, depth: usize) -> Graph {
        let name = |module: &[String]| module[..module.len().min(depth)].join("::");
        let mut graph = Graph::new();
        for module in self.0.keys() {
            let used = self.dependencies(module).into_iter().map(|used| name(&used));
            graph.entry(name(module)).or_default().extend(used.filter(|used| *used != name(module)));
        }
        graph
    }
}

/// The part of the graph that lies on or between cycles.
fn tangle(mut graph: Graph) -> Graph {
    loop {
        let is_used = |name: &String| graph.values().any(|used| used.contains(name));
        let Some((end, _)) = graph.iter().find(|(name, used)| used.is_empty() || !is_used(name)) else { return graph };
        let end = end.clone();
        graph.remove(&end);
        graph.values_mut().for_each(|used| _ = used.remove(&end));
    }
}

#[test]
fn the_core_has_no_cycle_of_imports() {
    let mut core = Crate(BTreeMap::new());
    core.read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src"), &[]);
    assert!(core.graph(usize::MAX)["store::page_hashes"].contains("math::scalar"), "a re-export was not followed");
    for depth in [usize::MAX, 1] {
        let tangle = tangle(core.graph(depth));
        assert!(tangle.is_empty(), "these depend on each other: {tangle:#?}");
    }
}
