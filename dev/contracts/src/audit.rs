//! Checks that feature files and step bindings cover each other.

use std::{
    collections::HashSet,
    fmt,
    path::{Path, PathBuf},
};

use cucumber::{
    codegen::{Regex, StepConstructor, WorldInventory, inventory},
    feature::Ext,
    gherkin::{Feature, GherkinEnv, Scenario, StepType},
};
use wuzzy_testkit::repository;

use crate::World;

/// Scenarios that a person runs against Base itself. They are listed and never run.
pub fn is_manual(feature: &Feature, scenario: &Scenario) -> bool {
    ["mainnet", "manual"]
        .iter()
        .all(|wanted| feature.tags.iter().chain(&scenario.tags).any(|tag| tag == wanted))
}

pub struct Audit {
    pub features: Vec<Coverage>,
    pub faults: Vec<String>,
}

pub struct Coverage {
    pub name: String,
    pub path: PathBuf,
    automated: Vec<String>,
    fully_bound: usize,
    manual: Vec<String>,
}

impl Coverage {
    /// How many scenarios with `title` in theirs are to be run.
    pub fn count(&self, title: &str) -> usize {
        self.automated.iter().filter(|name| name.contains(title)).count()
    }
}

struct Binding {
    kind: StepType,
    pattern: Regex,
    place: String,
}

fn bindings_of<T: inventory::Collect + StepConstructor<World>>(
    kind: StepType,
) -> impl Iterator<Item = Binding> {
    inventory::iter::<T>.into_iter().map(move |step| {
        let (place, pattern, _) = step.inner();
        Binding { kind, pattern: pattern(), place: format!("{}:{}", place.path, place.line) }
    })
}

impl Audit {
    pub fn of_repository() -> Self {
        let bindings: Vec<_> = bindings_of::<<World as WorldInventory>::Given>(StepType::Given)
            .chain(bindings_of::<<World as WorldInventory>::When>(StepType::When))
            .chain(bindings_of::<<World as WorldInventory>::Then>(StepType::Then))
            .collect();
        let (mut audit, mut used) = (Self { features: Vec::new(), faults: Vec::new() }, HashSet::new());
        for path in feature_files(&repository("")) {
            let parsed =
                Feature::parse_path(&path, GherkinEnv::default()).map_err(|error| format!("{error:?}"));
            match parsed.and_then(|feature| feature.expand_examples().map_err(|error| error.to_string())) {
                _ if path.parent() != Some(&repository("contracts")) => {
                    audit.faults.push(format!("{} is not run: move it to contracts/", path.display()));
                }
                Ok(feature) => audit.add(path, &feature, &bindings, &mut used),
                Err(cause) => audit.faults.push(format!("{} is not run: {cause}", path.display())),
            }
        }
        let unused = bindings.iter().filter(|binding| !used.contains(&binding.place));
        audit
            .faults
            .extend(unused.map(|binding| format!("{}: no scenario uses this binding", binding.place)));
        audit
    }

    fn add(&mut self, path: PathBuf, feature: &Feature, bindings: &[Binding], used: &mut HashSet<String>) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut coverage = Coverage { name, path, automated: Vec::new(), fully_bound: 0, manual: Vec::new() };
        let in_rules =
            feature.rules.iter().flat_map(|rule| rule.scenarios.iter().map(move |one| (Some(rule), one)));
        for (rule, scenario) in feature.scenarios.iter().map(|one| (None, one)).chain(in_rules) {
            if is_manual(feature, scenario) {
                coverage.manual.push(scenario.name.clone());
                continue;
            }
            let faults_before = self.faults.len();
            if scenario.steps.is_empty() {
                self.faults.push(format!("{}: {:?} has no steps", coverage.name, scenario.name));
            }
            let backgrounds = feature.background.iter().chain(rule.and_then(|rule| rule.background.as_ref()));
            for step in backgrounds.flat_map(|background| &background.steps).chain(&scenario.steps) {
                let fits =
                    |binding: &&Binding| binding.kind == step.ty && binding.pattern.is_match(&step.value);
                let places: Vec<_> =
                    bindings.iter().filter(fits).map(|binding| binding.place.clone()).collect();
                if places.len() != 1 {
                    let (file, line) = (&coverage.name, step.position.line);
                    self.faults
                        .push(format!("{file}:{line}: {:?} needs one binding, not {places:?}", step.value));
                }
                used.extend(places);
            }
            coverage.fully_bound += usize::from(self.faults.len() == faults_before);
            coverage.automated.push(scenario.name.clone());
        }
        if coverage.automated.is_empty() && coverage.manual.is_empty() {
            self.faults.push(format!("{} is not run: it has no scenario", coverage.name));
        }
        self.features.push(coverage);
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for Coverage { name, automated, fully_bound, manual, .. } in &self.features {
            writeln!(out, "{name:<28} {fully_bound:>3} of {:>3} scenarios bound", automated.len())?;
            manual.iter().try_for_each(|title| writeln!(out, "    manual, on mainnet: {title}"))?;
        }
        self.faults.iter().try_for_each(|fault| writeln!(out, "fault: {fault}"))
    }
}

fn feature_files(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let is_ours = !["target", "node_modules", ".git"].iter().any(|name| entry.file_name() == *name);
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && is_ours {
            found.extend(feature_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "feature") {
            found.push(path);
        }
    }
    found.sort();
    found
}
