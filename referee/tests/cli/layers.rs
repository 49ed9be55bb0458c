//! The rules on imports in docs/architecture.md that the compiler does not enforce.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::repository;

/// One module imports a sibling. Each is named by its path, which begins with its crate's folder.
type Import = (String, String);

fn collect_imports(path: &Path, module: &[&str], found: &mut BTreeSet<Import>) {
    for entry in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
        let name = entry.file_stem().unwrap().to_str().unwrap();
        let own = if ["mod", "lib", "main"].contains(&name) { module.to_vec() } else { [module, &[name]].concat() };
        if entry.is_dir() {
            collect_imports(&entry, &own, found);
        } else if entry.extension().unwrap() == "rs" && !name.starts_with("test") {
            let source = fs::read_to_string(&entry).unwrap();
            for statement in source.split("\nuse ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
                let (start, leaves) = statement.rsplit_once("::").unwrap();
                let mut start: Vec<&str> = start.split("::").collect();
                let base = match start.remove(0) {
                    "crate" => &own[..1],
                    "super" => &own[..own.len() - 1],
                    "referee_process" if own[0] == "engine" => &["engine", "(process)"],
                    _ => continue,
                };
                for leaf in leaves.split(['{', ',', '}']).map(str::trim).filter(|leaf| !leaf.is_empty()) {
                    let other = [base, &start, &[leaf]].concat();
                    let depth = own.iter().zip(&other).position(|(a, b)| a != b);
                    found.extend(depth.map(|depth| (own[..=depth].join("::"), other[..=depth].join("::"))));
                }
            }
        }
    }
}

fn imports() -> BTreeSet<Import> {
    let mut found = BTreeSet::new();
    for name in ["process", "engine", "web", "referee"] {
        collect_imports(&repository().join(name).join("src"), &[name], &mut found);
    }
    found
}

#[test]
fn no_module_imports_one_that_imports_it() {
    let mut left = imports();
    // An import of a module that imports nothing cannot be part of a cycle.
    while let Some(import) = left.iter().find(|(_, to)| left.iter().all(|(from, _)| from != to)).cloned() {
        left.remove(&import);
    }
    assert!(left.is_empty(), "these lead into a cycle: {left:#?}");
}

#[test]
fn the_spec_stands_alone_and_few_modules_touch_processes() {
    let imports = imports();
    let of_spec = imports.iter().filter(|(from, _)| from == "engine::spec").map(|(_, to)| to);
    assert_eq!(Vec::from_iter(of_spec), ["engine::text"]);
    let users = imports.iter().filter(|(_, to)| to == "engine::(process)").map(|(from, _)| from);
    assert_eq!(Vec::from_iter(users), ["engine::measure", "engine::play", "engine::pool", "engine::prepare"]);
}
