//! Which engines a scheduler runs, and on which rules.

use super::{
    Action, BAD_ENGINES, BAD_FORMAT, BAD_TARGET, Engine, MappingRule, Placement, UNREAD_RULES, engine, json,
    legacy, old_engine, part_of,
};
use crate::conf::{self, ConfSet, PREFIX, Referenced, Setting, java};
use crate::diagnostic::{Assumption, Diagnostic, Findings, Origin, closest};
use crate::queue::Scheduler;

const ENGINES: &str = "yarn.scheduler.queue-placement-rules";
const HADOOPS_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.placement.";

/// The two lists of the colon form.
#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Users,
    Applications,
}

impl Placement {
    /// Reads and checks the rules and the workflow priority mappings, once the tree is built.
    pub(in crate::queue) fn read(scheduler: &Scheduler, findings: &mut Findings) -> Self {
        let mut reader = Reader { scheduler, findings };
        let engines = reader.engines();
        if let Some(workflows) = reader.get("workflow-priority-mappings").filter(|it| it.known) {
            legacy::check_workflows(&workflows, reader.findings);
        }
        let overrides = reader.get("queue-mappings-override.enable").and_then(|it| it.boolean());
        Self { overrides: overrides.unwrap_or(false), engines }
    }
}

struct Reader<'a, 'f> {
    scheduler: &'a Scheduler,
    findings: &'f mut Findings,
}

impl<'a> Reader<'a, '_> {
    fn get(&mut self, key: &str) -> Option<Setting<'a>> {
        self.scheduler.conf.get(&format!("{PREFIX}{key}"), self.findings)
    }

    fn engines(&mut self) -> Vec<Engine> {
        let listed = self.scheduler.conf.get(ENGINES, self.findings);
        let Some(listed) = listed.filter(|listed| listed.text.contains(|c| c != ',')) else {
            return vec![self.built_in(List::Users)];
        };
        if !listed.known {
            return vec![Engine::Class(listed.origin())];
        }
        let (mut seen, mut lists, mut engines) = (rustc_hash::FxHashSet::default(), Vec::new(), Vec::new());
        for name in listed.text.split(',').filter(|name| !name.is_empty()) {
            let origin = part_of(&listed, name);
            if !seen.insert(name) {
                let twice = Diagnostic::new(&BAD_ENGINES, format!("the engine {name} is listed twice"));
                self.findings.report(twice.on(&origin).help("list it once"));
            } else if let Some(list) = self.list_of(name) {
                if !lists.contains(&list) {
                    lists.push(list);
                    engines.push(self.built_in(list));
                }
            } else {
                self.check_class(name, &origin);
                engines.push(Engine::Class(origin));
            }
        }
        engines
    }

    /// The list that one of Hadoop's own engines starts with. The single engine of 3.4 reads both.
    fn list_of(&self, engine: &str) -> Option<List> {
        let class = engine.strip_prefix(HADOOPS_PACKAGE);
        match (self.scheduler.version.has_one_mapping_engine(), engine, class) {
            (_, "user-group", _)
            | (true, "app-name", _)
            | (true, _, Some("CSMappingPlacementRule"))
            | (false, _, Some("UserGroupMappingPlacementRule")) => Some(List::Users),
            (false, "app-name", _) | (false, _, Some("AppNameMappingPlacementRule")) => {
                Some(List::Applications)
            }
            _ => None,
        }
    }

    fn check_class(&mut self, name: &str, origin: &Origin) {
        if crate::queue::read::classes::is_sites_class(name) {
            return self
                .findings
                .assume(Assumption::new(ENGINES, format!("the class {name} on the class path")));
        }
        let help = match closest(java::trim(name), ["user-group", "app-name"]) {
            _ if java::trim(name) != name => "remove the blanks and line breaks around it".to_owned(),
            Some(meant) => format!("did you mean {meant}?"),
            None => "use user-group, app-name, or the full name of a class of your own".to_owned(),
        };
        let message = format!("Hadoop {} has no placement engine `{name}`", self.scheduler.version);
        self.findings.report(Diagnostic::new(&BAD_ENGINES, message).on(origin).help(help));
    }

    fn built_in(&mut self, list: List) -> Engine {
        let one_engine = self.scheduler.version.has_one_mapping_engine();
        let rules = match if one_engine { self.all_rules() } else { self.list(list) } {
            Ok(rules) => rules,
            Err(unread) => return Engine::Unread(unread),
        };
        for rule in &rules {
            let Action::Place { queue, .. } = &rule.action else { continue };
            let checked = match one_engine {
                true => engine::check(self.scheduler, queue),
                false => old_engine::check(self.scheduler, queue, list == List::Users),
            };
            if let Err(fault) = checked {
                // A suggestion looks at every queue, so a flood of errors goes without.
                let (cause, help) = fault.explain(self.scheduler, self.findings.diagnostics.len() < 100);
                let message = format!("this rule sends jobs to `{queue}`, but {cause}");
                self.findings.report(Diagnostic::new(&BAD_TARGET, message).on(&rule.origin).help(help));
            }
        }
        Engine::Rules(rules)
    }

    /// The error of this and the next two is the setting that cannot be read here.
    fn all_rules(&mut self) -> Result<Vec<MappingRule>, Origin> {
        match known(self.get("mapping-rule-format"))? {
            Some(format) if format.text == "json" => self.json_rules(),
            Some(format) if format.text != "legacy" => {
                let message = format!("the format of the mapping rules is `{}`", format.text);
                let help = "write exactly json or legacy, with nothing around it";
                self.findings.report(Diagnostic::new(&BAD_FORMAT, message).on(&format.origin()).help(help));
                Ok(Vec::new())
            }
            _ => {
                let (users, applications) = (self.list(List::Users), self.list(List::Applications));
                Ok([users?, applications?].concat())
            }
        }
    }

    fn list(&mut self, list: List) -> Result<Vec<MappingRule>, Origin> {
        let setting = match list {
            List::Users => self.get("queue-mappings"),
            List::Applications => self.scheduler.conf.get(&format!("{ENGINES}.app-name"), self.findings),
        };
        Ok(match (known(setting)?, list) {
            (None, _) => Vec::new(),
            (Some(setting), List::Users) => legacy::user_rules(&setting, self.findings),
            (Some(setting), List::Applications) => legacy::application_rules(&setting, self.findings),
        })
    }

    fn json_rules(&mut self) -> Result<Vec<MappingRule>, Origin> {
        if let Some(inline) = known(self.get("mapping-rule-json"))?.filter(|it| !it.text.is_empty()) {
            return Ok(json::rules(&inline.text, &inline.origin(), self.scheduler.version, self.findings));
        }
        let Some(path) = known(self.get("mapping-rule-json-file"))?.filter(|it| !it.text.is_empty()) else {
            return Ok(Vec::new());
        };
        let Origin { key, .. } = path.origin();
        if let Some((name, bytes)) = rules_file(&self.scheduler.files, &path.text) {
            self.findings
                .assume(Assumption::new(&*key, format!("the rules of {name} at {}", path.trimmed())));
            let source = conf::decode(&name, &bytes, self.findings);
            let whole = Origin { key, span: source.span(0..source.text().len()) };
            return Ok(json::rules(source.text(), &whole, self.scheduler.version, self.findings));
        }
        self.findings.assume(Assumption::new(&*key, format!("valid rules at {}", path.trimmed())));
        let unread =
            Diagnostic::new(&UNREAD_RULES, format!("{} is not in the conf directory", path.trimmed()));
        self.findings.report(unread.on(&path.origin()).help("put a copy there to have its rules checked"));
        Err(path.origin())
    }
}

/// The name and content of the conf directory's copy of a file of rules. `path` is one on the
/// ResourceManager's machine, whose conf directory may be elsewhere than ours.
pub(crate) fn rules_file(files: &ConfSet, path: &str) -> Option<(String, Vec<u8>)> {
    let path = java::trim(path);
    [path, path.rsplit('/').next()?].into_iter().find_map(|copy| match files.files.read(copy) {
        Referenced::Found { name, bytes } => Some((name, bytes)),
        Referenced::Missing | Referenced::Elsewhere => None,
    })
}

fn known(setting: Option<Setting<'_>>) -> Result<Option<Setting<'_>>, Origin> {
    match setting {
        Some(setting) if !setting.known => Err(setting.origin()),
        other => Ok(other),
    }
}
