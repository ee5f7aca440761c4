//! Parses the tests and subtasks in `gen/GEN` or in task-maker's `gen/cases.gen`.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::config::Config;
use crate::formats::olympiad::{check_plan_size, find_program, resolve_package_path};
use crate::model::{Source, TestData, ValidatorCall};
use crate::util::text::{clean, format_path};

#[derive(Default)]
pub struct Plan {
    /// Each test's input, or `None` if its generator is missing.
    pub inputs: Vec<Option<TestData>>,
    pub subtasks: Vec<SubtaskSpec>,
    /// The validators, by name.
    validators: HashMap<String, ValidatorSpec>,
    /// `GEN` numbers subtasks from 1, and `cases.gen` from 0.
    first_subtask_number: usize,
}

#[derive(Default)]
pub struct SubtaskSpec {
    pub name: String,
    pub points: f64,
    pub test_indices: Vec<usize>,
    /// The names of the subtasks whose tests are included in this subtask.
    dependencies: BTreeSet<String>,
    validator: Option<String>,
}

struct ValidatorSpec {
    source: Source,
    /// Task-maker variables such as `$INPUT`. If empty, the default is `$INPUT $ST_NUM`.
    args: Vec<String>,
}

impl Plan {
    pub fn read(directory: &Path, config: &Config) -> Result<Self> {
        let mut plan = Self::default();
        let (cases_path, gen_path) = (directory.join("gen/cases.gen"), directory.join("gen/GEN"));
        let path = if cases_path.exists() { &cases_path } else { &gen_path };
        let default_generator = ["generator", "generatore"]
            .iter()
            .find_map(|stem| find_program(&directory.join("gen"), stem, config));
        if *path == gen_path {
            let validator = ["validator", "valida"]
                .iter()
                .find_map(|stem| find_program(&directory.join("gen"), stem, config));
            if let Some(source) = validator {
                plan.validators
                    .insert("default".to_owned(), ValidatorSpec { source, args: Vec::new() });
            }
            plan.first_subtask_number = 1;
        }
        let mut generators =
            Generators { by_name: HashMap::new(), current_name: "default".to_owned() };
        for (line_number, line) in
            (1..).zip(clean::read_config_text(path)?.unwrap_or_default().lines())
        {
            let result = if *path == cases_path {
                plan.add_cases_line(line.trim(), directory, &mut generators)
            } else {
                plan.add_line(line, directory, default_generator.as_ref())
            };
            result
                .and_then(|()| check_plan_size(plan.subtasks.len(), plan.inputs.len()))
                .with_context(|| format!("{}:{line_number}", format_path(path)))?;
        }
        Ok(plan)
    }

    fn add_line(&mut self, line: &str, directory: &Path, generator: Option<&Source>) -> Result<()> {
        let (args, comment) = line.split_once('#').unwrap_or((line, ""));
        if !args.trim().is_empty() {
            self.add_input(generator.map(|generator| {
                TestData::from_generator_call(
                    generator.clone(),
                    args.split_whitespace().map(str::to_owned).collect(),
                    None,
                )
            }));
            return Ok(());
        }
        match comment
            .trim()
            .split_once(':')
            .map(|(key, value)| (key, value.split('#').next().unwrap_or(value).trim()))
        {
            Some(("ST", points)) => self.add_subtask(points, None)?,
            Some(("COPY", path)) => {
                self.add_input(Some(TestData::File(resolve_package_path(directory, path)?)))
            }
            Some(("STNAME", name)) => name.clone_into(&mut self.get_current_subtask()?.name),
            Some(("STDEP", names)) => self
                .get_current_subtask()?
                .dependencies
                .extend(names.split_whitespace().map(str::to_owned)),
            _ => {}
        }
        Ok(())
    }

    fn add_cases_line(
        &mut self,
        line: &str,
        directory: &Path,
        generators: &mut Generators,
    ) -> Result<()> {
        let tokens = shlex::split(line.trim_start_matches(':')).context("a quote is not closed")?;
        let tokens: Vec<_> = tokens.iter().map(String::as_str).collect();
        let create_generator_call = |name: &str, args: &[&str]| {
            let generator = generators
                .by_name
                .get(name)
                .with_context(|| format!("there is no generator `{name}`"))?;
            anyhow::Ok(Some(TestData::from_generator_call(
                generator.clone(),
                args.iter().map(ToString::to_string).collect(),
                None,
            )))
        };
        match &tokens[..] {
            [] => {}
            args if !line.starts_with(':') => {
                self.add_input(create_generator_call(&generators.current_name, args)?)
            }
            ["RUN", name, args @ ..] => self.add_input(create_generator_call(name, args)?),
            ["GEN", name] => (*name).clone_into(&mut generators.current_name),
            ["GEN", name, path, ..] => {
                let source = resolve_package_path(directory, path)?.into();
                generators.by_name.insert((*name).to_owned(), source);
            }
            ["COPY", path] => {
                self.add_input(Some(TestData::File(resolve_package_path(directory, path)?)))
            }
            ["SUBTASK", points, name @ ..] => {
                "default".clone_into(&mut generators.current_name);
                self.add_subtask(points, Some(name.join(" ")).filter(|name| !name.is_empty()))?;
            }
            ["STDEP", names @ ..] => self
                .get_current_subtask()?
                .dependencies
                .extend(names.iter().map(ToString::to_string)),
            ["VAL", name] => self.get_current_subtask()?.validator = Some((*name).to_owned()),
            ["VAL", name, path, args @ ..] => {
                let args = args.iter().map(ToString::to_string).collect();
                let source = resolve_package_path(directory, path)?.into();
                self.validators.insert((*name).to_owned(), ValidatorSpec { source, args });
            }
            ["CONSTRAINT", ..] => {}
            [other, ..] => bail!("`{other}` is not supported"),
        }
        Ok(())
    }

    fn add_input(&mut self, input: Option<TestData>) {
        if let Some(subtask) = self.subtasks.last_mut() {
            subtask.test_indices.push(self.inputs.len());
        }
        self.inputs.push(input);
    }

    fn add_subtask(&mut self, points: &str, name: Option<String>) -> Result<()> {
        ensure!(
            self.inputs.is_empty() || !self.subtasks.is_empty(),
            "some tests come before the first subtask"
        );
        let points = points
            .parse()
            .ok()
            .filter(|points| (0.0..=1e9).contains(points))
            .context("a subtask's points must be a number")?;
        self.subtasks.push(SubtaskSpec {
            name: name.unwrap_or(self.subtasks.len().to_string()),
            points,
            ..SubtaskSpec::default()
        });
        Ok(())
    }

    fn get_current_subtask(&mut self) -> Result<&mut SubtaskSpec> {
        self.subtasks.last_mut().context("this line comes before the first subtask")
    }

    /// The validator call for the subtask at `subtask_index`, or for ungrouped tests if it is
    /// `None`. The result is empty if the validator requires a generator's arguments.
    pub fn create_validator_calls(&self, subtask_index: Option<usize>) -> Vec<ValidatorCall> {
        let subtask = subtask_index.map(|index| &self.subtasks[index]);
        let validator_name = subtask.and_then(|subtask| subtask.validator.as_deref());
        let name = subtask.map(|subtask| subtask.name.clone()).unwrap_or_default();
        let expand_variable = |variable: &str| match variable.trim_start_matches('$') {
            "INPUT" => Some(ValidatorCall::INPUT_FILE.to_owned()),
            "ST_NUM" => {
                Some(subtask_index.map_or(0, |index| index + self.first_subtask_number).to_string())
            }
            "ST_NAME" => Some(name.clone()),
            _ => None,
        };
        let Some(validator) = self.validators.get(validator_name.unwrap_or("default")) else {
            return Vec::new();
        };
        let args: Option<Vec<_>> = if validator.args.is_empty() {
            ["INPUT", "ST_NUM"].into_iter().map(expand_variable).collect()
        } else {
            validator.args.iter().map(|arg| expand_variable(arg)).collect()
        };
        let Some(args) = args else { return Vec::new() };
        let env = vec![
            ("TM_SUBTASK".to_owned(), subtask_index.unwrap_or(0).to_string()),
            ("TM_SUBTASK_NAME".to_owned(), name),
        ];
        vec![ValidatorCall { source: validator.source.clone(), args, env }]
    }

    /// Each subtask's test indices, followed by those of its transitive dependencies.
    pub fn expand_dependencies(&self) -> Result<Vec<Vec<usize>>> {
        let subtask_count = self.subtasks.len();
        let edges = (0..subtask_count).map(|index| self.resolve_dependencies(index));
        let edges = edges.collect::<Result<Vec<_>>>()?;
        let (mut expanded, mut test_count) = (Vec::new(), 0);
        for start in 0..subtask_count {
            let mut is_queued = vec![false; subtask_count];
            is_queued[start] = true;
            let (mut queue, mut test_indices) = (VecDeque::from([start]), Vec::new());
            while let Some(index) = queue.pop_front() {
                test_indices.extend(&self.subtasks[index].test_indices);
                for &dependency in &edges[index] {
                    if !std::mem::replace(&mut is_queued[dependency], true) {
                        queue.push_back(dependency);
                    }
                }
            }
            test_count += test_indices.len();
            check_plan_size(subtask_count, test_count).context("cannot expand `STDEP`")?;
            expanded.push(test_indices);
        }
        Ok(expanded)
    }

    /// The indices of the direct dependencies of the subtask at `index`, in ascending order.
    fn resolve_dependencies(&self, index: usize) -> Result<Vec<usize>> {
        let names = &self.subtasks[index].dependencies;
        for name in names.iter().filter(|name| *name != "*") {
            let is_known = self.subtasks.iter().any(|subtask| subtask.name == *name);
            ensure!(is_known, "no subtask is named `{name}`");
        }
        let is_dependency = |&other: &usize| {
            (other < index && names.contains("*")) || names.contains(&self.subtasks[other].name)
        };
        Ok((0..self.subtasks.len()).filter(is_dependency).collect())
    }
}

struct Generators {
    by_name: HashMap<String, Source>,
    /// The generator that a line without a `:` prefix calls.
    current_name: String,
}
