//! Reading from a simple Makefile which programs plain `make` would build.

use std::collections::{BTreeSet, HashMap};

use super::files::has_suffix;

/// These bound the work on a Makefile whose variables hold each other.
const MAX_BYTES: usize = 100_000;
const MAX_EXPANSIONS: usize = 20;
const MAX_LINE_BYTES: usize = 2_000;

#[derive(Default)]
struct Rule {
    needs: Vec<String>,
    recipe: Vec<String>,
}

pub(super) fn programs(text: &str) -> Vec<String> {
    let text = text[..text.floor_char_boundary(MAX_BYTES)].replace("\r\n", "\n").replace("\\\n", " ");
    let (mut variables, mut rules, mut current) = (HashMap::new(), HashMap::<String, Rule>::new(), String::new());
    let mut pending = Vec::new();
    for line in text.lines().map(|line| line.split('#').next().unwrap_or_default()) {
        let expanded = expand(line, &variables);
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_owned));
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
            let is_goal = pending.is_empty() && !current.starts_with('.') && !current.contains('%');
            pending.extend(is_goal.then(|| current.clone()));
        }
    }
    let (mut seen, mut programs) = (BTreeSet::new(), BTreeSet::new());
    while let Some(target) = pending.pop() {
        let Some(rule) = rules.get(&target).filter(|_| seen.insert(target.clone())) else { continue };
        match program(&target, rule) {
            Some(program) => drop(programs.insert(program)),
            None => pending.extend(rule.needs.clone()),
        }
    }
    programs.into_iter().collect()
}

fn program(target: &str, rule: &Rule) -> Option<String> {
    let outputs = rule.recipe.windows(2).filter(|pair| pair[0] == "-o").map(|pair| pair[1].replace("$@", target));
    let is_compiled = |need: &String| has_suffix(need, &["c", "cc", "cpp", "o"]);
    // Make has a rule of its own for linking.
    let makes_target =
        rule.recipe.is_empty() && rule.needs.iter().any(is_compiled) || rule.recipe.contains(&"$@".into());
    let is_program = |name: &String| {
        let name = name.trim_start_matches("./");
        !name.contains(['$', '%', ' '])
            && !name.starts_with('/')
            && (!name.contains('.') || has_suffix(name, &["out", "exe"]))
    };
    outputs.chain(makes_target.then(|| target.to_owned())).find(is_program)
}

/// Replaces the variables that are known so far.
fn expand(line: &str, variables: &HashMap<String, String>) -> String {
    let (mut expanded, mut rest) = (String::new(), line);
    for _ in 0..MAX_EXPANSIONS {
        let Some((before, after)) = rest.split_once("$(").or_else(|| rest.split_once("${")) else { break };
        let Some((name, after)) = after.split_once([')', '}']) else { break };
        expanded.extend([before, variables.get(name).map_or("$?", String::as_str)]);
        rest = after;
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
