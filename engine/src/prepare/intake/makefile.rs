//! Reading from a simple Makefile which programs plain `make` would build.

use std::collections::{BTreeSet, HashMap};

use super::paths::has_suffix;

/// These bound the work on a Makefile whose variables hold each other. The first is counted after they are replaced.
const MAX_BYTES: usize = 32_000;
const MAX_EXPANSIONS: usize = 20;
const MAX_LINE_BYTES: usize = 2_000;

#[derive(Default)]
struct Rule {
    needs: Vec<String>,
    recipe: Vec<String>,
}

struct Makefile {
    rules: HashMap<String, Rule>,
    /// The target that plain `make` builds.
    goal: Option<String>,
}

pub(super) fn programs(text: &str) -> Vec<String> {
    let Makefile { rules, goal } = parse(text);
    let mut pending: Vec<String> = goal.into_iter().collect();
    let mut seen = BTreeSet::new();
    let mut programs = BTreeSet::new();
    while let Some(target) = pending.pop() {
        let Some(rule) = rules.get(&target) else { continue };
        if !seen.insert(target.clone()) {
            continue;
        }
        if let Some(program) = program(&target, rule) {
            programs.insert(program);
        } else {
            pending.extend(rule.needs.clone());
        }
    }
    programs.into_iter().collect()
}

fn parse(text: &str) -> Makefile {
    let text = text[..text.floor_char_boundary(MAX_BYTES)].replace("\r\n", "\n").replace("\\\n", " ");
    let mut variables = HashMap::new();
    let mut rules: HashMap<String, Rule> = HashMap::new();
    let mut goal = None;
    let mut current = String::new();
    let mut bytes = 0;
    for line in text.lines() {
        let line = line.split('#').next().unwrap_or_default();
        let expanded = expand(line, &variables);
        bytes += expanded.len() + current.len();
        if bytes > MAX_BYTES {
            break;
        }
        if line.starts_with('\t') {
            rules.entry(current.clone()).or_default().recipe.extend(words(&expanded));
        } else if let Some((name, value)) = expanded.split_once('=') {
            variables.insert(name.trim_end_matches([':', '?']).trim().to_owned(), value.trim().to_owned());
        } else if let Some((target, rest)) = expanded.split_once(':') {
            let (needs, recipe) = rest.split_once(';').unwrap_or((rest, ""));
            current = target.trim().to_owned();
            let rule = rules.entry(current.clone()).or_default();
            rule.needs.extend(words(needs));
            rule.recipe.extend(words(recipe));
            if goal.is_none() && !current.starts_with('.') && !current.contains('%') {
                goal = Some(current.clone());
            }
        }
    }
    Makefile { rules, goal }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(str::to_owned)
}

/// The program that a rule makes, if it makes one.
fn program(target: &str, rule: &Rule) -> Option<String> {
    let flagged = rule.recipe.windows(2).filter(|pair| pair[0] == "-o");
    let mut outputs: Vec<String> = flagged.take(MAX_EXPANSIONS).map(|pair| pair[1].replacen("$@", target, 1)).collect();
    // Make has a rule of its own for linking.
    let is_linked_by_make =
        rule.recipe.is_empty() && rule.needs.iter().any(|need| has_suffix(need, &["c", "cc", "cpp", "o"]));
    if is_linked_by_make || rule.recipe.contains(&"$@".into()) {
        outputs.push(target.to_owned());
    }
    outputs.into_iter().find(|name| is_program_name(name))
}

fn is_program_name(name: &str) -> bool {
    let name = name.trim_start_matches("./");
    let is_plain_path = !name.contains(['$', '%', ' ']) && !name.starts_with('/');
    is_plain_path && (!name.contains('.') || has_suffix(name, &["out", "exe"]))
}

/// Replaces the variables that are known so far.
fn expand(line: &str, variables: &HashMap<String, String>) -> String {
    let mut expanded = String::new();
    let mut rest = line;
    for _ in 0..MAX_EXPANSIONS {
        let Some((before, after)) = rest.split_once("$(").or_else(|| rest.split_once("${")) else { break };
        let Some((name, after)) = after.split_once([')', '}']) else { break };
        expanded += before;
        expanded += variables.get(name).map_or("$?", String::as_str);
        rest = after;
        if expanded.len() > MAX_LINE_BYTES {
            break;
        }
    }
    expanded += rest;
    expanded[..expanded.floor_char_boundary(MAX_LINE_BYTES)].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_is_found_in_makefiles_as_students_write_them() {
        for (makefile, expected) in [
            ("player: main.c\n\tcc main.c -o player\nclean:\n\trm player", &["player"][..]),
            ("all:\r\n\tgcc -O2 *.c -o bot -lm\r\n", &["bot"]),
            (
                "BIN := out\nTARGET = $(BIN)/ai # it\n.PHONY: all\nall: $(TARGET)\n$(TARGET): $(OBJ)\n\t$(CC) $^ -o $@",
                &["out/ai"],
            ),
            ("%.o: %.c\n\tcc -c $< -o $@\nbot: a.o \\\n b.o\n", &["bot"]),
            ("all: one two\none: a.c\ntwo: b.c\nthree: c.c", &["one", "two"]),
            ("lint: bot.py\n\truff check\nrun:\n\tpython3 bot.py", &[]),
            ("A = $(A)$(A)\na: b\nb: a", &[]),
        ] {
            assert_eq!(programs(makefile), expected, "{makefile}");
        }
    }
}
