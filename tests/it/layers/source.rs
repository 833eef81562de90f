//! Reads Rust source far enough to know what each file refers to. Comments and `#[cfg(test)]` items are
//! left out.

use std::{collections::BTreeMap, fs, path::Path, sync::LazyLock};

use regex::Regex;

/// The names in a path, such as `["store", "outbox"]`.
pub type Names = Vec<String>;

/// The files of a crate, by the path of their module. `lib.rs` has the empty path.
pub struct Crate {
    pub files: BTreeMap<Names, File>,
}

pub struct File {
    /// Its path under `src/`.
    pub name: String,
    pub module: Names,
    pub tokens: Vec<String>,
    /// Every path of two names or more, with the braces of a `use` multiplied out.
    paths: Vec<Names>,
    /// The path behind each name that a `use` brings in.
    imports: BTreeMap<String, Names>,
    /// The modules whose names all come in by `use …::*`.
    globs: Vec<Names>,
}

/// Where a path leads.
pub enum Target {
    /// The file that defines the item, and the rest of the path inside that file.
    Own { module: Names, item: Names },
    /// Another crate, or a name that the file itself defines.
    Other(String),
}

/// Ends the search when imports lead back to themselves, as `use anyhow::anyhow` does.
const MOST_IMPORTS_FOLLOWED: usize = 8;

impl Crate {
    pub fn read(folder: &Path) -> Self {
        let mut sources = Vec::new();
        let mut folders = vec![folder.to_owned()];
        while let Some(next) = folders.pop() {
            for entry in fs::read_dir(next).unwrap() {
                let path = entry.unwrap().path();
                let name = path.strip_prefix(folder).unwrap().display().to_string();
                if path.is_dir() {
                    folders.push(path);
                } else if name.ends_with(".rs") && name != "main.rs" {
                    sources.push((name, fs::read_to_string(path).unwrap()));
                }
            }
        }
        Self::parse(&sources)
    }

    /// Takes each file's name under `src/`, and its text.
    pub fn parse(sources: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let mut files = BTreeMap::new();
        let mut test_modules = Vec::new();
        for (name, text) in sources {
            let module = module_path(name.as_ref());
            let Product { tokens, test_children } = without_tests(&tokenize(text.as_ref()));
            for child in test_children {
                test_modules.push([module.clone(), vec![child]].concat());
            }
            files.insert(module.clone(), File::new(name.as_ref(), module, tokens));
        }
        files.retain(|module, _| !test_modules.iter().any(|test| module.starts_with(test)));
        Self { files }
    }

    /// All that the file refers to. Re-exports are followed to the file that defines the item.
    pub fn targets(&self, file: &File) -> Vec<Target> {
        file.paths.iter().map(|path| self.resolve(&file.module, path, 0)).collect()
    }

    fn resolve(&self, start: &Names, path: &[String], followed: usize) -> Target {
        let mut module = start.clone();
        for (place, name) in path.iter().enumerate() {
            let child = [module.clone(), vec![name.clone()]].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => module.truncate(module.len().saturating_sub(1)),
                "self" => {}
                _ if self.files.contains_key(&child) => module = child,
                _ => {
                    if followed < MOST_IMPORTS_FOLLOWED
                        && let Some(imported) = self.import(&module, name)
                    {
                        let whole = [&imported, &path[place + 1..]].concat();
                        return self.resolve(&module, &whole, followed + 1);
                    }
                    if place == 0 {
                        return Target::Other(path.join("::"));
                    }
                    return Target::Own { module, item: path[place..].to_vec() };
                }
            }
        }
        Target::Own { module, item: Vec::new() }
    }

    /// The path by which `name` came into the module, if it was imported.
    fn import(&self, module: &Names, name: &str) -> Option<Names> {
        let file = self.files.get(module)?;
        if let Some(path) = file.imports.get(name) {
            return Some(path.clone());
        }
        for glob in &file.globs {
            if let Target::Own { module, .. } = self.resolve(module, glob, MOST_IMPORTS_FOLLOWED)
                && self.files.get(&module).is_some_and(|origin| origin.defines(name))
            {
                return Some([glob.clone(), vec![name.to_owned()]].concat());
            }
        }
        None
    }
}

impl File {
    fn new(name: &str, module: Names, tokens: Vec<String>) -> Self {
        let mut file = Self {
            name: name.to_owned(),
            module,
            tokens,
            paths: Vec::new(),
            imports: BTreeMap::new(),
            globs: Vec::new(),
        };
        let mut place = 0;
        while place < file.tokens.len() {
            if file.token(place) == "use" {
                place = file.read_path(place + 1, Vec::new(), true);
            } else if is_name(file.token(place)) && file.token(place + 1) == "::" {
                place = file.read_path(place, Vec::new(), false);
            } else {
                place += 1;
            }
        }
        file
    }

    /// Whether it calls a method of that name.
    pub fn calls(&self, method: &str) -> bool {
        self.tokens.windows(3).any(|three| three == [".", method, "("])
    }

    fn defines(&self, name: &str) -> bool {
        let keywords = ["fn", "struct", "enum", "trait", "type", "const", "static"];
        self.tokens.windows(2).any(|two| keywords.contains(&two[0].as_str()) && two[1] == name)
    }

    fn token(&self, place: usize) -> &str {
        self.tokens.get(place).map_or("", String::as_str)
    }

    /// Notes the path that goes on from `path` at `place`. Returns the place after it.
    fn read_path(&mut self, mut place: usize, mut path: Names, is_import: bool) -> usize {
        while is_name(self.token(place)) || self.token(place) == "::" {
            if self.token(place) != "::" {
                path.push(self.token(place).to_owned());
                if self.token(place + 1) != "::" {
                    return self.end_path(place + 1, path, is_import);
                }
            }
            place += 1;
        }
        if is_import && self.token(place) == "{" {
            while matches!(self.token(place), "{" | ",") && self.token(place + 1) != "}" {
                place = self.read_path(place + 1, path.clone(), true);
            }
            return place + if self.token(place) == "}" { 1 } else { 2 };
        }
        if is_import && self.token(place) == "*" {
            self.globs.push(path.clone());
            place += 1;
        }
        self.paths.push(path);
        place
    }

    fn end_path(&mut self, mut place: usize, mut path: Names, is_import: bool) -> usize {
        if is_import {
            if path.len() > 1 && path[path.len() - 1] == "self" {
                path.pop();
            }
            let mut name = path[path.len() - 1].clone();
            if self.token(place) == "as" {
                name = self.token(place + 1).to_owned();
                place += 2;
            }
            if name != path[0] {
                self.imports.insert(name, path.clone());
            }
        }
        self.paths.push(path);
        place
    }
}

fn module_path(file_name: &str) -> Names {
    let names = file_name.trim_end_matches(".rs").split('/');
    names.filter(|name| !matches!(*name, "lib" | "mod")).map(str::to_owned).collect()
}

fn is_name(token: &str) -> bool {
    token.chars().next().is_some_and(char::is_alphabetic)
        && token.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// A string or character literal is one token, with its quotes.
fn tokenize(text: &str) -> Vec<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let comment = r"//[^\n]*|/\*.*?\*/";
        let raw_string = r###"b?r##".*?"##|b?r#".*?"#|b?r"[^"]*""###;
        let string = r#"b?"(?:\\.|[^"\\])*""#;
        let character = r"b?'(?:\\.[^']*|[^'\\])'";
        Regex::new(&format!(r"(?s){comment}|{raw_string}|{string}|{character}|\w+|::|\S")).unwrap()
    });
    let tokens = TOKEN.find_iter(text).map(|found| found.as_str());
    tokens.filter(|token| !token.starts_with("//") && !token.starts_with("/*")).map(str::to_owned).collect()
}

/// What is left of a file in a build without tests.
struct Product {
    tokens: Vec<String>,
    /// The modules that are declared for tests alone.
    test_children: Vec<String>,
}

fn without_tests(mut tokens: &[String]) -> Product {
    let attribute = ["#", "[", "cfg", "(", "test", ")", "]"].map(String::from);
    let mut product = Product { tokens: Vec::new(), test_children: Vec::new() };
    while let Some(first) = tokens.first() {
        if let Some(rest) = tokens.strip_prefix(&attribute) {
            let (item, after) = rest.split_at(item_length(rest));
            if let [.., keyword, child, _] = item
                && keyword == "mod"
            {
                product.test_children.push(child.clone());
            }
            tokens = after;
        } else {
            product.tokens.push(first.clone());
            tokens = &tokens[1..];
        }
    }
    product
}

/// An item ends at its semicolon, or at the brace that closes it.
fn item_length(tokens: &[String]) -> usize {
    let mut depth = 0;
    for (place, token) in tokens.iter().enumerate() {
        match token.as_str() {
            "{" | "(" | "[" => depth += 1,
            "}" | ")" | "]" => depth -= 1,
            _ => {}
        }
        if depth <= 0 && (token == ";" || token == "}") {
            return place + 1;
        }
    }
    tokens.len()
}
