//! Holds the source to the rules of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::Visit;
use syn::{Item, UseTree, Visibility};

/// The harness's modules. Each may import only those before it.
const STAGES: [&str; 20] = [
    "failure",
    "console",
    "interrupt",
    "vocabulary",
    "machine",
    "keys",
    "registry",
    "shapes",
    "experiment",
    "grid",
    "measure",
    "folder",
    "summary",
    "answer",
    "chart",
    "report",
    "run",
    "plan",
    "compare",
    "check",
];

/// A module's or an item's path from its crate's root.
type Names = Vec<String>;

#[derive(Default)]
struct Module {
    /// What each `use` stands for, whether or not it is public.
    aliases: BTreeMap<String, Names>,
    /// The paths that its code and its private imports mention, as they are written.
    mentioned: BTreeSet<Names>,
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Names, is_private: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_private);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_use(tree, path.clone(), is_private));
            }
            UseTree::Glob(_) => return,
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        path.extend((name != "self").then(|| name.to_string()));
        let alias = if alias == "self" { path[path.len() - 1].clone() } else { alias.to_string() };
        self.mentioned.extend(is_private.then(|| path.clone()));
        self.aliases.insert(alias, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(item) => {
                self.add_use(&item.tree, Vec::new(), matches!(item.vis, Visibility::Inherited))
            }
            // Tests, and code for one system.
            Item::Mod(_) => {}
            _ => syn::visit::visit_item(self, item),
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentioned
            .insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(
            |path| if path.is_dir() && !path.is_symlink() { files(&path) } else { vec![path] },
        )
        .collect()
}

fn crates() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The module that defines what a path in `from` leads to, through any re-exports.
fn definer(modules: &BTreeMap<Names, Module>, from: &[String], path: &[String]) -> Option<Names> {
    let Some((first, rest)) = path.split_first() else { return Some(from.into()) };
    let child = [from, std::slice::from_ref(first)].concat();
    match (&first[..], modules[from].aliases.get(first)) {
        ("crate", _) => definer(modules, &[], rest),
        ("super", _) => definer(modules, &from[..from.len() - 1], rest),
        _ if modules.contains_key(&child)
            && (!rest.is_empty() || !modules[from].aliases.contains_key(first)) =>
        {
            definer(modules, &child, rest)
        }
        (_, Some(alias)) if alias[0] == *first && !modules.contains_key(&child) => None,
        (_, Some(alias)) => {
            let is_ours = ["crate", "super"].contains(&&*alias[0])
                || modules.contains_key(&[from, &alias[..1]].concat());
            definer(modules, from, &[alias, rest].concat()).filter(|_| is_ours)
        }
        _ => Some(from.into()),
    }
}

/// For each of a crate's modules, the others that it imports.
fn imports(name: &str) -> BTreeMap<Names, BTreeSet<Names>> {
    let source = crates().join(name).join("src");
    let mut modules = BTreeMap::new();
    for file in files(&source) {
        let parts = file.strip_prefix(&source).unwrap().with_extension("");
        let mut path = Vec::from_iter(parts.iter().map(|part| part.to_string_lossy().into_owned()));
        path.pop_if(|last| ["mod", "lib"].contains(&&last[..]));
        if !path.iter().any(|part| ["tests", "fuzz", "main"].contains(&&part[..])) {
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
            modules.insert(path, module);
        }
    }
    let imported = |(from, module): (&Names, &Module)| {
        let definers = module.mentioned.iter().filter_map(|path| definer(&modules, from, path));
        (from.clone(), definers.filter(|definer| definer != from).collect())
    };
    modules.iter().map(imported).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for name in ["filters", "rows", "dedup", "harness"] {
        let mut imports = imports(name);
        assert!(imports.values().map(BTreeSet::len).sum::<usize>() > imports.len());
        // A file that imports none of the rest, or that none imports, is in no circle.
        while let Some(free) = imports.iter().find_map(|(module, imported)| {
            let is_tied = imported.iter().any(|other| imports.contains_key(other))
                && imports.values().any(|all| all.contains(module));
            (!is_tied).then(|| module.clone())
        }) {
            imports.remove(&free);
        }
        for (module, imported) in &imports {
            let tied = imported
                .iter()
                .filter(|other| imports.contains_key(*other))
                .map(|other| other.join("::"));
            circles.push(format!(
                "{name}: {} imports {:?}",
                module.join("::"),
                Vec::from_iter(tied)
            ));
        }
    }
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn no_module_imports_a_later_stage() {
    let stage = |module: &Names| match module.first().map(String::as_str) {
        None | Some("cli") => STAGES.len(),
        Some(name) => STAGES
            .iter()
            .position(|stage| *stage == name)
            .unwrap_or_else(|| panic!("{name} is no stage")),
    };
    for (module, imported) in imports("harness") {
        let later = Vec::from_iter(imported.iter().filter(|other| stage(other) > stage(&module)));
        assert!(later.is_empty(), "{module:?} imports {later:?}");
    }
}

/// Git on Windows writes a link as a small file that holds its target's name.
#[test]
fn only_licences_are_symbolic_links() {
    let links = files(&crates()).into_iter().filter(|file| file.is_symlink());
    assert_eq!(
        Vec::from_iter(links.filter(|link| !link.to_string_lossy().contains("LICENSE"))),
        [] as [PathBuf; 0]
    );
}
