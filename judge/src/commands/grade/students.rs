//! Groups the entries of a class directory, or of a Moodle or Canvas export, by student.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use deunicode::deunicode;
use regex_lite::Regex;

use crate::cache::Cache;
use crate::cache::archive::{self, UnpackedArchive};
use crate::report::is_generated_page;
use crate::util::paths::{check_readable, get_file_name, get_file_stem, list_directory};
use crate::util::text::{compare_natural, escape_control_chars, format_path};

/// `NAME_ID_assignsubmission_file` is a directory name, or a prefix of the original file name. The
/// default group has no id.
const MOODLE_PATTERN: &str =
    r"(?s)^(.+?)(?:_(\d+))?_assign(?:submission|feedback)_[a-z]+(?:_(.*))?$";
/// `name_ID_FILEID_` precedes the original file name, and contains `LATE_` for a late submission.
const CANVAS_PATTERN: &str =
    r"(?s)^(.+?)_(?:LATE_|late_)?(\d+)_(?:\d+_(.+)|((?:text|link)\.html))$";
/// With anonymous grading, `anon_XXXXX` replaces the name and the id. The capture groups are those
/// of `CANVAS_PATTERN`.
const ANONYMOUS_CANVAS_PATTERN: &str =
    r"(?s)^(?:LATE_)?(anon_[[:alnum:]]{5})()_(?:\d+_(.+)|((?:text|link)\.html))$";

pub struct Class {
    pub students: Vec<Student>,
    /// The names of the files that match no student.
    pub unmatched_files: Vec<String>,
    /// Keeps the unpacked files in the cache, if the class is a zip.
    _unpacked: Option<UnpackedArchive>,
}

pub struct Student {
    pub name: String,
    pub uploads: Vec<Upload>,
}

/// A directory, a zip or a file at the top of the export.
pub struct Upload {
    pub path: PathBuf,
    /// The file name that the student chose. `None` for a container of the submitted files.
    pub original_name: Option<String>,
    /// Canvas appends `-1`, `-2` and so on to the name of a resubmitted file.
    pub may_have_version_suffix: bool,
}

/// `feedback_directory`, and any directory with only generated pages, is not treated as a student.
pub fn load_class(path: &Path, feedback_directory: Option<&Path>, cache: &Cache) -> Result<Class> {
    let patterns = [
        Regex::new(MOODLE_PATTERN)?,
        Regex::new(ANONYMOUS_CANVAS_PATTERN)?,
        Regex::new(CANVAS_PATTERN)?,
    ];
    let feedback_directory = feedback_directory.and_then(|directory| directory.canonicalize().ok());
    let read_class = |directory: &Path| {
        let mut paths = list_directory(directory);
        let is_feedback_directory = |path: &Path| {
            let files = list_directory(path);
            !files.is_empty() && files.iter().all(|file| is_generated_page(file))
        };
        paths.retain(|path| {
            (feedback_directory.is_none() || path.canonicalize().ok() != feedback_directory)
                && !is_feedback_directory(path)
        });
        group_by_student(paths, &patterns)
    };
    if !archive::is_zip(path) {
        ensure!(path.is_dir(), "{} is neither a directory nor a zip", format_path(path));
        check_readable(path)?;
        return Ok(read_class(path));
    }
    let unpacked = archive::unpack(path, cache, archive::PACKAGE_LIMITS)?;
    // A single top-level directory is a wrapper around the class, unless it is the only student's
    // directory.
    let mut classes: Vec<_> = unpacked.list_roots().map(read_class).collect();
    let class_index = classes.iter().rposition(|class| class.students.len() > 1);
    let class = classes.swap_remove(class_index.unwrap_or(classes.len() - 1));
    Ok(Class { _unpacked: Some(unpacked), ..class })
}

fn group_by_student(paths: Vec<PathBuf>, [moodle, anonymous_canvas, canvas]: &[Regex; 3]) -> Class {
    // Zips such as `lab_3_17_ann.zip` match `CANVAS_PATTERN`, but would all map to one student.
    let names: Vec<_> =
        paths.iter().filter(|path| !path.is_dir()).map(|path| get_file_name(path)).collect();
    let canvas_matches: Vec<_> = names.iter().filter_map(|name| canvas.captures(name)).collect();
    let archive_count =
        canvas_matches.iter().filter(|captures| archive::is_archive(captures[0].as_ref())).count();
    let is_canvas_export = archive_count < 2
        || canvas_matches.iter().any(|captures| {
            captures[1] != canvas_matches[0][1] || captures[2] != canvas_matches[0][2]
        });
    let (mut uploads, mut unmatched_files) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for path in paths {
        let name = get_file_name(&path);
        let moodle_match = moodle.captures(&name);
        let may_have_version_suffix = moodle_match.is_none();
        let (student, original_name) = match moodle_match
            .or_else(|| anonymous_canvas.captures(&name).filter(|_| !path.is_dir()))
            .or_else(|| canvas.captures(&name).filter(|_| is_canvas_export && !path.is_dir()))
        {
            Some(captures) => {
                let original_name =
                    captures.get(3).or(captures.get(4)).map(|capture| capture.as_str().to_owned());
                (
                    (
                        captures[1].to_owned(),
                        captures.get(2).map_or("", |id| id.as_str()).to_owned(),
                    ),
                    original_name.filter(|name| !name.trim_matches('.').is_empty()),
                )
            }
            None if path.is_dir() => ((name.clone(), String::new()), None),
            None if archive::is_archive(&path) => {
                ((get_file_stem(&path).trim_end_matches(".tar").to_owned(), String::new()), None)
            }
            None => {
                unmatched_files.push(escape_control_chars(&name));
                continue;
            }
        };
        uploads.entry(student).or_default().push(Upload {
            path,
            original_name,
            may_have_version_suffix,
        });
    }
    let mut name_counts = HashMap::new();
    for (name, _) in uploads.keys() {
        *name_counts.entry(name.clone()).or_insert(0) += 1;
    }
    let create_student = |((name, id), uploads): ((String, String), _)| Student {
        name: if name_counts[&name] > 1 && !id.is_empty() {
            format!("{name} ({id})")
        } else {
            name
        },
        uploads,
    };
    let mut students: Vec<_> = uploads.into_iter().map(create_student).collect();
    students.sort_by(|a, b| compare_natural(&deunicode(&a.name), &deunicode(&b.name)));
    Class { students, unmatched_files, _unpacked: None }
}
