//! Bundles a Java solution: inlines the classes it uses, renames its main class for the site, and
//! removes its package declaration.

use std::path::Path;

use anyhow::{Result, ensure};

use super::dependencies::find_source_root;
use super::inlining::{JavaFile, inline_classes};
use super::syntax;
use crate::cache::Dependencies;
use crate::lang::bundle::{Bundle, Solution};
use crate::lang::lexer::{self, Dialect};
use crate::lang::{Edits, SourceFiles, decode_source};
use crate::util::paths::get_file_stem;

/// `build` has the dependencies and the class directory of the solution's build, if it compiles.
pub fn bundle_solution(
    solution: &Solution,
    build: Option<(Dependencies, &Path)>,
    files: &mut SourceFiles,
) -> Result<Bundle> {
    let root = find_source_root(solution.path, solution.text);
    let solution_classes = syntax::parse_classes(solution.text).top_level;
    let mut java_files =
        vec![JavaFile { path: solution.path.to_owned(), text: solution.text.to_vec() }];
    if let Some((dependencies, class_directory)) = build {
        // `javac` produced a class file only for the candidates that are actually referenced.
        for path in
            dependencies.iter_paths().filter(|path| *path != solution.path && path.is_file())
        {
            let Ok(relative_path) = path.strip_prefix(&root) else { continue };
            let class = get_file_stem(path);
            let is_shadowed = path.parent() == solution.path.parent()
                && (solution_classes.contains(&class)
                    || solution.language.provides.contains(&class));
            if !is_shadowed && class_directory.join(relative_path).with_extension("class").is_file()
            {
                java_files.push(JavaFile {
                    path: path.to_owned(),
                    text: decode_source(&files.read(path, 1)?),
                });
            }
        }
    }
    if java_files.len() == 1 {
        return rename_main_class(solution);
    }
    rename_main_class(&Solution { text: &inline_classes(&java_files, &root)?, ..*solution })
}

fn rename_main_class(solution: &Solution) -> Result<Bundle> {
    let tokens = lexer::tokenize(solution.text, Dialect::C);
    let mut edits = Edits::default();
    if let Some(package) =
        tokens.first().filter(|first| first.has_text("package") && solution.site.is_some())
        && let Some(end) = tokens.iter().find(|token| token.has_text(";"))
    {
        edits.remove(package.span.start..end.span.end);
    }
    let classes = syntax::parse_classes(solution.text);
    let main_class = classes.main.as_deref().and_then(|name| name.rsplit('.').next());
    if let (Some(required_class), Some(main_class)) = (&solution.language.main_class, main_class) {
        ensure!(
            !main_class.contains('$'),
            "the site starts the class `{required_class}`, so `main` cannot be in the nested class `{}`",
            main_class.replace('$', ".")
        );
        // Swap the two names, in case another class is named `required_class`.
        for token in tokens
            .iter()
            .filter(|token| token.has_text(main_class) || token.has_text(required_class))
        {
            edits.replace(
                token.span.clone(),
                if token.has_text(main_class) { required_class } else { main_class },
            );
        }
        // Only the class that the file is named after may be public.
        let other_public_class = classes.public.filter(|name| name != main_class);
        let public_modifier = tokens.iter().enumerate().find(|(index, token)| {
            let mut declaration = tokens[*index..]
                .iter()
                .take_while(|token| !token.has_text("{") && !token.has_text("("));
            token.has_text("public")
                && other_public_class
                    .as_ref()
                    .is_some_and(|name| declaration.any(|token| token.has_text(name)))
        });
        if let Some((_, token)) = public_modifier {
            edits.remove(token.span.clone());
        }
    }
    Ok(Bundle::from_text(edits.apply(solution.text)))
}
