use super::*;

const FLEXIBLE: &str = "root.queues=a; root.a.capacity=100; root.a.auto-queue-creation-v2.enabled=true;";
const MANAGED: &str = "root.queues=a; root.a.capacity=100; root.a.auto-create-child-queue.enabled=true;
                       root.a.leaf-queue-template.capacity=50;";

fn created(settings: &str, paths: &[&str]) -> Result<Scheduler, String> {
    started(&with_site(settings, "")).with_created(paths).map_err(|refusal| refusal.message)
}

fn guarantee(scheduler: &Scheduler, path: &str) -> i64 {
    limits_on(scheduler, path, &cluster())[0][0]
}

#[test]
fn a_flexible_leaf_takes_its_weight_from_its_siblings_share() {
    let scheduler =
        created(&format!("{FLEXIBLE}root.a.queues=x; root.a.x.capacity=3w"), &["root.a.team.bob"]).unwrap();
    assert_eq!([guarantee(&scheduler, "x"), guarantee(&scheduler, "bob")], [76800, 25600]);
    let bob = &scheduler[scheduler.find("root.a.team.bob").unwrap()];
    assert_eq!((bob.user_limit_factor.value, bob.am_share.value), (-1.0, 1.0));
}

#[test]
fn a_template_for_leaves_wins_over_a_common_one_even_from_a_wildcard() {
    let settings = format!(
        "{FLEXIBLE}root.a.auto-queue-creation-v2.template.user-limit-factor=2;
         root.a.auto-queue-creation-v2.template.maximum-applications=7;
         root.*.auto-queue-creation-v2.leaf-template.user-limit-factor=3"
    );
    let scheduler = created(&settings, &["root.a.bob"]).unwrap();
    let bob = &scheduler[scheduler.find("bob").unwrap()];
    assert_eq!((bob.user_limit_factor.value, bob.maximum_applications.value), (3.0, 7));
}

#[test]
fn managed_leaves_get_the_templates_capacity_while_it_lasts() {
    let scheduler = created(MANAGED, &["root.a.x", "root.a.y", "root.a.z"]).unwrap();
    assert_eq!(["x", "y", "z"].map(|leaf| guarantee(&scheduler, leaf)), [51200, 51200, 0]);
}

#[test]
fn a_refused_creation_says_why() {
    let (v1, v2) = ("root.a.auto-create-child-queue", "root.a.auto-queue-creation-v2");
    for (settings, paths, why) in [
        (HALVES.to_owned(), &["root.c"][..], "root does not create queues"),
        (FLEXIBLE.to_owned(), &["root.a.b.c.d"], "maximum-queue-depth is 2"),
        (format!("{FLEXIBLE}{v2}.max-queues=1"), &["root.a.x", "root.a.y"], "max-queues allows (1)"),
        (format!("{FLEXIBLE}root.a.queues=x; root.a.x.capacity=100"), &["root.a.y"], "must be weights"),
        (format!("{FLEXIBLE}{v2}.template.capacity=50"), &["root.a.x"], "must be a weight"),
        (format!("{FLEXIBLE}{v2}.template.state=ON"), &["root.a.x"], "`ON` is not a state"),
        (format!("{MANAGED}root.a.leaf-queue-template.maximum-capacity=200"), &["root.a.x"], "from 0 to 100"),
        (
            format!("{MANAGED}{v1}.fail-on-exceeding-parent-capacity=true"),
            &["root.a.x", "root.a.y", "root.a.z"],
            "root.a.z cannot",
        ),
    ] {
        let refusal = created(&settings, paths).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}
