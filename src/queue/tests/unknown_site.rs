use super::*;

fn assumed(findings: &Findings) -> Vec<String> {
    findings
        .assumptions
        .iter()
        .map(|assumption| format!("{}: {}", assumption.key, assumption.needs))
        .collect()
}

#[test]
fn a_lone_file_gets_the_types_and_sizes_that_it_needs() {
    let settings = format!(
        "{HALVES}resource-calculator={}; root.a.maximum-allocation=memory=64G,vcores=2,gpu=1",
        Calculator::Dominant.class()
    );
    let (scheduler, findings) = Scheduler::start(&lone(&settings), Version::V3_4);
    assert_eq!(
        assumed(&findings),
        [
            "yarn.resource-types: yarn.io/gpu",
            "yarn.scheduler.maximum-allocation-mb: at least 65536",
            "yarn.scheduler.maximum-allocation-vcores: at least 2",
        ]
    );
    // The default of 4 vcores would do, so that one is no warning.
    assert_eq!(blame(&findings.diagnostics), ["needs-site root.a.maximum-allocation"; 2]);
    assert_eq!(*scheduler.global.maximum_allocation, [65536, 4, i64::MAX]);
    assert_eq!(
        blame(&errors_of(&with_site(&settings, ""), Version::V3_4)),
        ["bad-allocation root.a.maximum-allocation"]
    );
}

#[test]
fn a_lone_file_with_gpus_and_no_calculator_needs_the_site_to_name_one() {
    let files = lone("root.queues=a; root.a.capacity=[memory=1024,vcores=1,yarn.io/gpu=1]");
    let (scheduler, findings) = Scheduler::start(&files, Version::V3_4);
    assert!(!findings.has_errors() && assumed(&findings)[1].ends_with(Calculator::Dominant.class()));
    assert_eq!(scheduler.global.calculator.value, Calculator::Dominant);
}

#[test]
fn a_misspelt_built_in_resource_is_not_taken_for_a_type() {
    let errors =
        errors_of(&lone(&format!("{HALVES}root.a.maximum-allocation=memory=4G,vcore=2")), Version::V3_4);
    assert_eq!(errors[0].help.as_deref(), Some("write `vcores`"));
}

#[test]
fn a_refresh_between_lone_files_assumes_one_site_for_both() {
    let old = started(&lone(&format!("{HALVES}root.a.maximum-allocation-mb=65536")));
    let (_, findings) = old.refresh(&lone(HALVES), &Cluster::default());
    assert!(!findings.has_errors(), "{findings:?}");
    let (_, findings) =
        old.refresh(&lone(&format!("{HALVES}root.a.maximum-allocation-mb=32768")), &Cluster::default());
    assert_eq!(blame(&errors(findings)), ["allocation-shrinks root.a.maximum-allocation-mb"]);
}
