//! Finds files that use each other, directly or through others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// Names from the crate's root.
type Module = Vec<String>;

/// The paths in one file, as they are written.
#[derive(Default)]
struct Paths {
    /// What each `use` brings in, by its name here.
    imported: BTreeMap<String, Vec<String>>,
    /// Those that its code needs. To pass a name on with `pub use` is not to need it.
    needed: Vec<Vec<String>>,
}

impl Paths {
    fn import(&mut self, mut path: Vec<String>, tree: &UseTree, is_needed: bool) {
        let (last, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree, is_needed);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|each| self.import(path.clone(), each, is_needed));
            }
            UseTree::Name(name) => (name.ident.to_string(), None),
            UseTree::Rename(renamed) => {
                (renamed.ident.to_string(), Some(renamed.rename.to_string()))
            }
            UseTree::Glob(_) => ("*".to_owned(), None),
        };
        path.extend(Some(last).filter(|last| last != "self"));
        self.needed.extend(is_needed.then(|| path.clone()));
        self.imported.insert(name.unwrap_or(path[path.len() - 1].clone()), path);
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(Vec::new(), &item.tree, matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.needed.push(path.segments.iter().map(|each| each.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// A module inside a file holds its tests, and `pub(super)` names no need.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
    fn visit_visibility(&mut self, _: &Visibility) {}
}

/// The files of a crate.
pub struct Files(BTreeMap<Module, Paths>);

impl Files {
    pub fn read(folder: &Path) -> Self {
        let files = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
        let sources = files.filter_map(|file| {
            let name = file.path().strip_prefix(folder).ok()?.to_str()?.strip_suffix(".rs")?;
            let is_own = !name.starts_with("bin/") && !name.ends_with("tests");
            is_own.then(|| (name.to_owned(), std::fs::read_to_string(file.path()).unwrap()))
        });
        Self::new(sources)
    }

    /// From each file's path without its ending, and its text.
    fn new(sources: impl IntoIterator<Item = (String, String)>) -> Self {
        let parse = |(name, text): (String, String)| {
            let words =
                name.split(['/', '\\']).filter(|word| !["mod", "lib", "main"].contains(word));
            let mut paths = Paths::default();
            paths.visit_file(&syn::parse_file(&text).unwrap());
            (words.map(str::to_owned).collect(), paths)
        };
        Self(sources.into_iter().map(parse).collect())
    }

    /// The file that a path leads to from another, through any `pub use`.
    fn resolve(&self, from: &Module, path: &[String]) -> Module {
        let Some((first, rest)) = path.split_first() else { return from.clone() };
        let child = [&from[..], &path[..1]].concat();
        match (first.as_str(), self.0[from].imported.get(first)) {
            ("crate", _) => self.resolve(&Module::new(), rest),
            ("self", _) => self.resolve(from, rest),
            ("super", _) => self.resolve(&from[..from.len() - 1].to_vec(), rest),
            // A function may have the name of its file or its crate.
            _ if !rest.is_empty() && self.0.contains_key(&child) => self.resolve(&child, rest),
            (_, Some(import)) if import[0] != *first || rest.is_empty() && import.len() > 1 => {
                self.resolve(from, &[&import[..], rest].concat())
            }
            _ if self.0.contains_key(&child) => child,
            _ => from.clone(),
        }
    }

    /// Each set of files in which every one needs every other, as their modules' paths.
    pub fn circles(&self) -> BTreeSet<Vec<String>> {
        let needs = BTreeMap::from_iter(self.0.iter().map(|(file, paths)| {
            (file, BTreeSet::from_iter(paths.needed.iter().map(|path| self.resolve(file, path))))
        }));
        let reached = BTreeMap::from_iter(self.0.keys().map(|file| {
            let (mut reached, mut next) = (BTreeSet::new(), vec![file]);
            while let Some(each) = next.pop() {
                next.extend(needs[each].iter().filter(|other| reached.insert(*other)));
            }
            (file, reached)
        }));
        let circle_of = |file: &Module| {
            let both_ways = reached[file].iter().filter(|other| reached[**other].contains(file));
            Vec::from_iter(both_ways.map(|other| other.join("::")))
        };
        self.0.keys().map(circle_of).filter(|circle| circle.len() > 1).collect()
    }
}

#[test]
fn a_circle_is_found_through_a_pub_use_and_a_pub_use_alone_is_none() {
    let circles = |third: &str| {
        let sources = [
            ("lib", "mod a; pub use a::One;"),
            ("a/mod", "mod x; mod y; mod z; pub use x::One; pub use y::Two; pub struct Own;"),
            ("a/x", "use super::{Own, Two as Second}; pub struct One(Second, Own);"),
            ("a/y", "pub(super) struct Two(super::z::Three);"),
            ("a/z", third),
        ];
        Files::new(sources.map(|(name, text)| (name.to_owned(), text.to_owned()))).circles()
    };
    assert!(circles("pub struct Three(super::Own);").is_empty());
    assert_eq!(
        Vec::from_iter(circles("pub struct Three(crate::One);")),
        [["a::x", "a::y", "a::z"]]
    );
}
