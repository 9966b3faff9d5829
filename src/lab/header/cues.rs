//! Scores a header against each role, by the cues in `cues.toml`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::role::Role;
use super::spelling::{Phrase, Word};
use super::unit::Unit;
use super::vocabulary::{Meaning, Meanings};

#[derive(Deserialize)]
struct File {
    groups: IndexMap<String, String>,
    cues: IndexMap<String, IndexMap<String, i32>>,
}

/// Some meanings and words, of which one is enough.
#[derive(Default)]
struct Term {
    means: Meanings,
    words: Vec<String>,
}

#[derive(Default)]
struct Cue {
    points: i32,
    needs: Vec<Term>,
    forbids: Term,
    /// What else the words may be, if that is limited.
    only: Option<Term>,
}

static CUES: LazyLock<Vec<(Role, Cue)>> = LazyLock::new(|| {
    let file: File = toml::from_str(include_str!("cues.toml")).expect("the cues are tested");
    let mut all = Vec::new();
    for (role, cues) in &file.cues {
        for (text, &points) in cues {
            let mut cue = Cue { points, ..Cue::default() };
            for term in text.split(' ') {
                match (term.strip_prefix('-'), term.strip_prefix("only:")) {
                    (Some(term), _) => cue.forbids.add(term, &file),
                    (_, Some(term)) => cue.only.insert(Term::default()).add(term, &file),
                    _ => cue.needs.push_mut(Term::default()).add(term, &file),
                }
            }
            all.push((Role::named(role).expect("the cues are tested"), cue));
        }
    }
    all
});

impl Term {
    fn add(&mut self, text: &str, file: &File) {
        for name in text.split('|') {
            if let Some(group) = file.groups.get(name) {
                self.add(group, file);
            } else if name.starts_with('\'') {
                self.words.push(name.trim_matches('\'').to_owned());
            } else {
                let meaning = Meaning::deserialize(StrDeserializer::<Error>::new(name));
                self.means.set(meaning.expect("the cues are tested"), true);
            }
        }
    }

    fn covers(&self, word: &Word<'_>) -> bool {
        self.means.meets(word.means) || self.words.iter().any(|own| own == word.text)
    }

    fn holds(&self, phrase: &Phrase<'_>) -> bool {
        self.means.meets(phrase.means) || phrase.words.iter().any(|word| self.covers(word))
    }
}

/// The roles that a header suggests, each with its points, the likeliest first.
pub fn scores(phrase: &Phrase<'_>, unit: Option<Unit>) -> Vec<(Role, i32)> {
    let mut scores: Vec<(Role, i32)> = Vec::new();
    for (role, Cue { points, needs, forbids, only }) in &*CUES {
        let covers_all = |only: &Term| {
            phrase.words.iter().all(|word| needs.iter().chain([only]).any(|term| term.covers(word)))
        };
        if needs.iter().all(|term| term.holds(phrase))
            && !forbids.holds(phrase)
            && only.as_ref().is_none_or(covers_all)
        {
            let suits = !role.is_quantity() || unit.is_none_or(|unit| role.takes(unit));
            let role = if suits { *role } else { Role::Other };
            match scores.iter_mut().find(|(own, _)| *own == role) {
                Some((_, best)) => *best = *points.max(best),
                None => scores.push((role, *points)),
            }
        }
    }
    scores.sort_by_key(|(_, points)| -points);
    scores
}
