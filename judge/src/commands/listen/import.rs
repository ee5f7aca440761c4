//! Converts the extension's problem payload into files in the workspace.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use super::problem_url;
use crate::atomic_write::FileTransaction;
use crate::config::problem_file::{PROBLEM_FILE, ProblemFile, create_spanned};
use crate::config::{ComparisonName, Config, Language, Site, TomlFile};
use crate::formats::native::scaffold;
use crate::formats::{SAMPLE_GROUP, Workspace};
use crate::model::Limits;
use crate::util::paths::list_directory;
use crate::util::text::{Number, clean};

const MAX_ID_LENGTH: usize = 40;

/// The request body that the extension sends for one problem.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Payload {
    name: String,
    url: Option<String>,
    interactive: Option<bool>,
    memory_limit: Option<f64>,
    time_limit: Option<f64>,
    tests: Vec<Sample>,
    input: Option<Stream>,
    output: Option<Stream>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
    /// A regular expression for the name of the input's file.
    pattern: Option<String>,
}

pub struct Importer<'a> {
    pub workspace: &'a Workspace,
    pub config: &'a Config,
    pub language: &'a Language,
}

pub struct ImportResult {
    pub id: String,
    pub new_sample_count: usize,
    pub solutions: Vec<PathBuf>,
    pub interactive: bool,
}

impl Importer<'_> {
    pub fn import_problem(&self, payload: &Payload) -> Result<ImportResult> {
        let id = self.choose_id(payload)?;
        let interactive = payload.interactive == Some(true);
        let site = payload.url.as_deref().and_then(|url| self.config.find_site_by_url(url));
        let site_settings = site.map(|name| &self.config.sites[name]);
        let has_limits = !site_settings.is_some_and(|site| site.sent_limits_are_placeholders);
        let seconds = payload
            .time_limit
            .filter(|_| has_limits)
            .map(|time_limit| Site::compute_time_limit(site_settings, time_limit));
        let get_spanned_file_name =
            |stream: &Option<Stream>| get_file_name(stream.as_ref()).map(create_spanned);
        let settings = ProblemFile {
            title: Some(payload.name.clone()),
            url: payload.url.clone(),
            site: site.cloned().map(create_spanned),
            time_limit: seconds
                .filter(|seconds| Limits::TIME_RANGE_SECONDS.contains(seconds))
                .map(Number)
                .map(create_spanned),
            memory_limit: payload
                .memory_limit
                .filter(|size| has_limits && Limits::MEMORY_RANGE_MIB.contains(size))
                .map(Number)
                .map(create_spanned),
            // The extension trims whitespace from the ends of each sample and of its lines.
            trimmed_samples: site_settings
                .is_some_and(|site| site.compare == ComparisonName::Exact)
                .then_some(true),
            input_file: get_spanned_file_name(&payload.input),
            output_file: get_spanned_file_name(&payload.output),
            // Hacker Cup accepts an uploaded output, so the solution may use files or standard
            // streams.
            files_optional: payload
                .input
                .as_ref()
                .is_some_and(|input| input.pattern.is_some())
                .then_some(true),
            interactive: interactive.then_some(true),
            ..ProblemFile::default()
        };
        let language = self.workspace.find_solutions(&id).is_empty().then_some(self.language);
        let mut files = FileTransaction::default();
        scaffold::add_problem(
            &mut files,
            self.workspace,
            self.config,
            &id,
            language,
            &toml::to_string(&settings)?,
        )?;
        if interactive {
            scaffold::add_interactor(
                &mut files,
                &self.workspace.resolve_directory("problems", &id)?,
                self.config,
                self.language,
            )?;
        }
        files.commit()?;
        let test_directory = self.workspace.resolve_directory("testdata", &id)?;
        let mut new_sample_count = 0;
        for sample in &payload.tests {
            let (_, is_new) = scaffold::save_numbered_test(
                &test_directory,
                SAMPLE_GROUP,
                &clean::read_all(sample.input.as_bytes())?,
                Some(&clean::read_all(sample.output.as_bytes())?),
            )?;
            new_sample_count += usize::from(is_new);
        }
        Ok(ImportResult {
            solutions: self.workspace.find_solutions(&id),
            id,
            new_sample_count,
            interactive,
        })
    }

    /// Returns the id under which `payload` was imported before, or else the first unused id.
    fn choose_id(&self, payload: &Payload) -> Result<String> {
        let slug = create_slug(&payload.name);
        // A problem's letter may differ between its contest and the site's archive.
        let title_slug = slug.split_once('-').map_or(&*slug, |(_, rest)| rest);
        let mut similar_ids =
            self.workspace.list_problem_ids().into_iter().filter(|id| id.contains(title_slug));
        if let Some(id) = similar_ids.find(|id| self.is_same_problem(id, payload)) {
            return Ok(id);
        }
        let mut id = slug.clone();
        for number in 2.. {
            let is_free = self.workspace.find_problem_id(&id).is_none()
                && self.workspace.find_solutions(&id).is_empty();
            if is_free || self.is_same_problem(&id, payload) {
                break;
            }
            id = format!("{slug}-{number}");
        }
        Ok(id)
    }

    fn is_same_problem(&self, id: &str, payload: &Payload) -> bool {
        let settings = self
            .workspace
            .resolve_directory("problems", id)
            .and_then(|directory| TomlFile::read(&directory.join(PROBLEM_FILE)));
        let Some(settings) =
            settings.ok().flatten().and_then(|file| file.parse::<ProblemFile>().ok())
        else {
            return false;
        };
        let [stored_url, payload_url] = [&settings.url, &payload.url]
            .map(|url| url.as_deref().map(|url| problem_url::normalize_url(url, self.config)));
        // One page may hold several problems.
        let is_same_title = settings.title.as_deref().is_none_or(|title| {
            title == payload.name
                || (create_slug(title) != create_slug(&payload.name)
                    && id.starts_with(&create_slug(&payload.name)))
                || (settings.url != payload.url
                    && strip_problem_letter(title) == strip_problem_letter(&payload.name))
        });
        // Two divisions of a contest share problems under unrelated URLs, so compare the samples
        // too.
        let is_same_site = settings.site.is_some_and(|site| {
            payload.url.as_deref().and_then(|url| self.config.find_site_by_url(url))
                == Some(site.get_ref())
        });
        is_same_title
            && (stored_url == payload_url || (is_same_site && self.has_all_samples(id, payload)))
    }

    fn has_all_samples(&self, id: &str, payload: &Payload) -> bool {
        let directory =
            self.workspace.resolve_directory("testdata", id).unwrap_or_default().join(SAMPLE_GROUP);
        let stored: Vec<_> = list_directory(&directory).iter().flat_map(std::fs::read).collect();
        let is_stored = |text: &String| {
            clean::read_all(text.as_bytes()).is_ok_and(|text| stored.contains(&text))
        };
        !payload.tests.is_empty()
            && payload
                .tests
                .iter()
                .all(|sample| is_stored(&sample.input) && is_stored(&sample.output))
    }
}

/// Transliterates `title` to lowercase ASCII tokens joined by dashes.
fn create_slug(title: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu(&crate::util::text::truncate(title, 200), " ")
        .to_ascii_lowercase();
    let tokens: Vec<_> = ascii
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|token| !token.is_empty())
        .collect();
    let mut slug = if tokens.is_empty() { "problem".to_owned() } else { tokens.join("-") };
    slug.truncate(MAX_ID_LENGTH);
    slug.trim_end_matches('-').to_owned()
}

/// Returns `Watermelon` for `A. Watermelon` or `A - Watermelon`.
fn strip_problem_letter(title: &str) -> &str {
    let split = [". ", " - "]
        .iter()
        .find_map(|separator| title.split_once(separator).filter(|(letter, _)| letter.len() <= 2));
    split.map_or(title, |(_, rest)| rest)
}

fn get_file_name(stream: Option<&Stream>) -> Option<String> {
    let name = match stream? {
        Stream { r#type, file_name, .. } if r#type == "file" => file_name.clone()?,
        // The shortest name that the pattern matches.
        Stream { pattern, .. } => {
            pattern.as_ref()?.replace(".*", "").replace("[.]", ".").replace("\\.", ".")
        }
    };
    scaffold::check_name(&name).is_ok().then_some(name)
}
