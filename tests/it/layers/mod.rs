//! Holds `src/` to its layers, by reading it. Code under `#[cfg(test)]` is free of these rules.
//!
//! 1. Imports point down [`LAYERS`], or along one of its rows.
//! 2. No import circle joins the files and subfolders of one folder, or the folders of one row. A file may
//!    use what its own `mod.rs` defines while that `mod.rs` declares or calls it. What `mod.rs` only
//!    re-exports counts as an import of the file that defines it.
//! 3. Each of [`RESERVED`] is done in one folder alone.
//! 4. The last row reads no clock and does no I/O.

mod cases;
mod source;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    path::Path,
    sync::LazyLock,
};

use regex::Regex;

use self::source::{Crate, File, Names, Target};

const LAYERS: [&[&str]; 10] = [
    &["cli", "daemon", "web", "worker"],
    &["run", "ask", "ops"],
    &["inbox"],
    &["review"],
    &["notify", "deliver"],
    &["editor"],
    &["collect", "select", "verify", "render"],
    &["clients"],
    &["store", "config", "clock"],
    &["model", "text", "fitted", "error"],
];

/// A job that one folder does for all.
struct Reserved {
    job: &'static str,
    folder: &'static str,
    is_done_by: fn(&File, &[Target]) -> bool,
}

const RESERVED: [Reserved; 5] = [
    Reserved { job: "sends mail", folder: "deliver", is_done_by: sends_mail },
    Reserved { job: "posts to a chat", folder: "deliver", is_done_by: posts_to_chat },
    Reserved { job: "speaks SMTP", folder: "clients", is_done_by: speaks_smtp },
    Reserved { job: "queues a notice", folder: "notify", is_done_by: queues_notice },
    Reserved { job: "holds SQL", folder: "store", is_done_by: holds_sql },
];

#[test]
fn the_source_keeps_to_its_layers() {
    let faults = faults(&briefd());
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

/// The rules know a job by the names in it, so a rename could blind them.
#[test]
fn each_reserved_job_is_still_recognised_in_its_own_folder() {
    let code = briefd();
    for Reserved { job, folder, is_done_by } in RESERVED {
        let mut own = code.files.values().filter(|file| top_folder(&file.module) == folder);
        assert!(own.any(|file| is_done_by(file, &code.targets(file))), "nothing in {folder}/ {job}");
    }
}

fn briefd() -> Crate {
    Crate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))
}

/// One line for each breach of a rule, sorted.
fn faults(code: &Crate) -> Vec<String> {
    let mut faults = circles(code);
    for file in code.files.values().filter(|file| !file.module.is_empty()) {
        let name = &file.name;
        let folder = top_folder(&file.module);
        let Some(row) = layer(folder) else {
            faults.insert(format!("{name} is in no layer"));
            continue;
        };
        let targets = code.targets(file);
        for target in &targets {
            if let Target::Own { module, .. } = target
                && layer(top_folder(module)).is_some_and(|other| other < row)
            {
                faults.insert(format!("{name} imports {}, which is above it", top_folder(module)));
            }
        }
        for reserved in RESERVED {
            if folder != reserved.folder && (reserved.is_done_by)(file, &targets) {
                faults.insert(format!("{name} {}, which only {}/ may", reserved.job, reserved.folder));
            }
        }
        if row == LAYERS.len() - 1 {
            for used in clock_and_io(file, &targets) {
                faults.insert(format!("{name} uses {used}, but may read no clock and do no I/O"));
            }
        }
    }
    faults.into_iter().collect()
}

fn top_folder(module: &Names) -> &str {
    module.first().map_or("", String::as_str)
}

fn layer(folder: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&folder))
}

/// For each file or folder, those beside it that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn circles(code: &Crate) -> BTreeSet<String> {
    let mut imports = Imports::new();
    for file in code.files.values() {
        for target in code.targets(file) {
            let Target::Own { module, .. } = target else { continue };
            // The two paths do not part if one module holds the other.
            if let Some(parting) = file.module.iter().zip(&module).position(|(own, other)| own != other) {
                let importer = file.module[..=parting].join("/");
                imports.entry(importer).or_default().insert(module[..=parting].join("/"));
            }
        }
    }
    let mut circles = BTreeSet::new();
    for start in imports.keys() {
        if let Some(mut circle) = shortest_circle(start, &imports) {
            // From its first name, a circle reads the same wherever it was entered.
            let first = (0..circle.len()).min_by_key(|&place| circle[place]).unwrap();
            circle.rotate_left(first);
            circles.insert(format!("circle: {} -> {}", circle.join(" -> "), circle[0]));
        }
    }
    circles
}

fn shortest_circle<'a>(start: &'a str, imports: &'a Imports) -> Option<Vec<&'a str>> {
    let mut seen = BTreeSet::new();
    let mut trails = VecDeque::from([vec![start]]);
    while let Some(trail) = trails.pop_front() {
        for next in imports.get(trail[trail.len() - 1]).into_iter().flatten() {
            if next == start {
                return Some(trail);
            }
            if seen.insert(next) {
                trails.push_back([&trail[..], &[next.as_str()]].concat());
            }
        }
    }
    None
}

/// Whether the file names that type of `clients/`, and calls that method. Opening a connection, as
/// `briefd check` does, sends nothing.
fn calls_client(file: &File, targets: &[Target], client: &str, method: &str) -> bool {
    let mut is_named = false;
    for target in targets {
        if let Target::Own { module, item } = target
            && top_folder(module) == "clients"
            && item.first().is_some_and(|name| name == client)
        {
            if item.get(1).is_some_and(|name| name == method) {
                return true;
            }
            is_named = true;
        }
    }
    is_named && file.calls(method)
}

fn sends_mail(file: &File, targets: &[Target]) -> bool {
    calls_client(file, targets, "Connection", "begin")
}

fn posts_to_chat(file: &File, targets: &[Target]) -> bool {
    calls_client(file, targets, "Endpoint", "post")
}

fn speaks_smtp(_: &File, targets: &[Target]) -> bool {
    other_crates(targets)
        .any(|path| path.starts_with("lettre::") && path.to_lowercase().contains("transport"))
}

fn queues_notice(file: &File, _: &[Target]) -> bool {
    let is_call =
        |two: &[String]| two[0] != "fn" && two[1].starts_with("queue_") && two[1].ends_with("_notice");
    file.tokens.windows(2).any(is_call)
}

/// A statement in a string, or any part of the database library that could run one. Its error type runs none.
fn holds_sql(file: &File, targets: &[Target]) -> bool {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
        let reading = r"SELECT\s.*\bFROM\s|PRAGMA\s";
        let writing = r"INSERT\s+(OR\s+\w+\s+)?INTO\s|UPDATE\s+\S+\s+SET\s|DELETE\s+FROM\s";
        let shaping = r"(CREATE|ALTER|DROP)\s+(TABLE|INDEX)\s";
        Regex::new(&format!(r"(?s)\b({reading}|{writing}|{shaping})")).unwrap()
    });
    file.tokens.iter().any(|token| STATEMENT.is_match(token))
        || other_crates(targets).any(|path| path.starts_with("rusqlite::") && path != "rusqlite::Error")
}

/// The paths, macros and methods in the file that read the clock or reach outside the process.
fn clock_and_io(file: &File, targets: &[Target]) -> Vec<String> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let clock =
            r"::(now|today)$|^chrono::(offset::)?Local\b|^std::time::(Instant|SystemTime|UNIX_EPOCH)\b";
        let system = r"^std::(fs|io|env|process|os|thread|net::(Tcp\w+|Udp\w+|ToSocketAddrs))\b";
        let crates = r"^(tokio|reqwest|tracing|tempfile|rustix|getrandom|iana_time_zone)::";
        Regex::new(&format!("{clock}|{system}|{crates}")).unwrap()
    });
    let mut used: Vec<String> = other_crates(targets).filter(|path| PATH.is_match(path)).cloned().collect();
    for name in ["print", "println", "eprint", "eprintln", "dbg"] {
        if file.tokens.windows(2).any(|two| two == [name, "!"]) {
            used.push(format!("{name}!"));
        }
    }
    for method in ["exists", "is_file", "is_dir", "metadata", "read_dir", "canonicalize", "socket_addrs"] {
        if file.calls(method) {
            used.push(format!(".{method}()"));
        }
    }
    used
}

fn other_crates(targets: &[Target]) -> impl Iterator<Item = &String> {
    targets.iter().filter_map(|target| match target {
        Target::Other(path) => Some(path),
        Target::Own { .. } => None,
    })
}
