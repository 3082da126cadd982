//! The command as a user sees it, on a stand-in for `deqp-vk`.

use std::{fs, process::Command};

use tempfile::TempDir;

const FAKE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fake-deqp-vk");

struct Suite(TempDir);

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Suite {
    fn new(cases: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let suite = Self(tempfile::tempdir().unwrap());
        suite.write("cases", &cases.into_iter().map(|name| format!("dEQP-VK.{}\n", name.as_ref())).collect::<String>());
        suite.write("driver.json", "the manifest");
        suite
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tachylite-cts"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.env("DEQP_VK", FAKE).env("FAKE_DIR", self.0.path()).env("XDG_CACHE_HOME", self.0.path());
        command
    }

    fn run(&self, arguments: &str) -> Run {
        finish(self.command(&format!("--icd driver.json -o out {arguments}")))
    }

    fn list(&self, arguments: &str) -> Vec<String> {
        let run = self.run(&format!("--list {arguments}"));
        assert_eq!(run.code, 0, "{}", run.stderr);
        run.stdout.lines().map(|name| name.replace("dEQP-VK.", "")).collect()
    }

    /// Sorted lines of "name status".
    fn results(&self) -> Vec<String> {
        let text = self.read("out/results.tsv").replace("dEQP-VK.", "");
        let rows = text.lines().skip(1).map(|line| line.split('\t').take(2).collect::<Vec<_>>().join(" "));
        let mut rows: Vec<_> = rows.collect();
        rows.sort();
        rows
    }
}

fn finish(mut command: Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[track_caller]
fn assert_refused(run: Run, message: &str) {
    assert_eq!(run.code, 2, "{}", run.stdout);
    assert!(run.stderr.contains(message), "{}", run.stderr);
}

#[test]
fn every_case_gets_its_own_result_whatever_its_neighbours_do() {
    let kinds = [
        ("warn", "Pass"),
        ("skip", "NotSupported"),
        ("fail", "Fail"),
        ("lost", "Fail"),
        ("crash", "Crash"),
        ("crash_after", "Crash"),
        ("hang", "Timeout"),
        ("babble", "Timeout"),
    ];
    let cases = kinds.iter().flat_map(|&(kind, status)| {
        [("before", "Pass"), (kind, status), ("after", "Pass")].map(|(leaf, status)| (format!("{kind}.{leaf}"), status))
    });
    let suite = Suite::new(cases.clone().map(|(name, _)| name));
    let run = suite.run("* -j2 --timeout 3");
    let mut expected: Vec<_> = cases.map(|(name, status)| format!("{name} {status}")).collect();
    expected.sort();
    assert_eq!(suite.results(), expected);
    assert_eq!(run.code, 1);
    let rows: Vec<_> = run.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(rows.contains(&"hang 3 2 0 0 0 1 0".into()) && rows.contains(&"Total 24 17 1 2 2 2 0".into()), "{rows:?}");
    assert_eq!(suite.read("out/unexpected.txt").lines().count(), 6);
}

#[test]
fn failures_keep_their_own_log_and_can_be_run_again() {
    let long = format!("a.{}.fail", "x".repeat(300));
    let suite = Suite::new(["a.fail", "a.pass", "a.crash", &long, "b.one", "b.two", "b.three", "b.four", "b.five"]);
    suite.run("* -j1");
    let log = suite.read("out/failure-logs/dEQP-VK.a.fail.log");
    assert!(log.contains("wrong pixels") && log.contains("about dEQP-VK.a.fail") && !log.contains("a.pass"), "{log}");
    assert!(suite.read("out/failure-logs/dEQP-VK.a.crash.log").contains("last words"));
    assert_eq!(fs::read_dir(suite.0.path().join("out/failure-logs")).unwrap().count(), 3);

    suite.run("--cases-from out/unexpected.txt --exclude *xxx*");
    assert_eq!(suite.results(), ["a.crash Crash", "a.fail Fail"]);
    assert_eq!(fs::read_dir(suite.0.path().join("out/failure-logs")).unwrap().count(), 2);
}

#[test]
fn cases_that_never_begin_are_reported() {
    let suite = Suite::new(["a.a", "a.crash_before", "a.z"]);
    suite.write("list", &(suite.read("cases") + "dEQP-VK.a.unknown\n"));
    assert_eq!(suite.run("--cases-from list -j1").code, 1);
    assert_eq!(suite.results(), ["a.a Pass", "a.crash_before Crash", "a.unknown Missing", "a.z Pass"]);
}

#[test]
fn results_must_equal_the_known_failures() {
    let suite = Suite::new(["a.pass", "a.fail", "b.crash"]);
    for (known, code) in [
        ("# a comment\n\na.fail Fail why\ndEQP-VK.b.*   Crash   why not\n", 0),
        ("a.fail Fail why\n", 1),
        ("a.fail Fail why\nb.crash Fail it crashes instead\n", 1),
        ("a.* Fail one of these passes\nb.crash Crash why\n", 1),
    ] {
        suite.write("known", known);
        assert_eq!(suite.run("* --known-failures known").code, code, "{known}");
    }
    suite.write("known", "\na.fail Fail\n");
    assert_refused(suite.run("* --known-failures known"), "known:2: expected a pattern");
}

#[test]
fn patterns_and_subsets_choose_cases_from_one_listing() {
    let suite =
        Suite::new(["api.smoke.a", "binding_model.descriptor_heap.a", "binding_model.b", "robustness.a_heap.b"]);
    assert_eq!(suite.list("dEQP-VK.api.* *model.?"), ["api.smoke.a", "binding_model.b"]);
    assert_eq!(suite.list("--subset heap"), ["binding_model.descriptor_heap.a", "robustness.a_heap.b"]);
    assert_eq!(suite.list("--subset smoke,binding_model --exclude *heap*"), ["api.smoke.a", "binding_model.b"]);
    assert_eq!(suite.list("*").len(), 4);
    assert_eq!(suite.read("listings"), "listed\n");
}

#[test]
fn slices_follow_the_crc_and_shards_divide_them() {
    let suite = Suite::new((0..400).map(|n| format!("big.c{n}")).chain(["small.a".into()]));
    // From Python's zlib.crc32.
    let slice = ["big.c22"];
    assert_eq!(suite.list("--slice 0"), slice);
    assert_eq!(suite.list("--slice 0 --whole-below 400"), [&slice[..], &["small.a"]].concat());
    let mut shards: Vec<_> = (1..=3).flat_map(|shard| suite.list(&format!("* --shard {shard}/3"))).collect();
    let mut all = suite.list("*");
    shards.sort();
    all.sort();
    assert_eq!(shards, all);
}

#[test]
fn the_driver_is_a_manifest_or_a_library() {
    let suite = Suite::new(["a.pass"]);
    assert_eq!(suite.run("*").code, 0);
    assert_eq!(suite.read("manifest-seen"), "the manifest");
    suite.write("libdriver.so", "");
    assert_eq!(finish(suite.command("* --icd libdriver.so")).code, 0);
    let manifest: serde_json::Value = serde_json::from_str(&suite.read("manifest-seen")).unwrap();
    let library = suite.0.path().join("libdriver.so").canonicalize().unwrap();
    assert_eq!(manifest["ICD"]["library_path"].as_str(), library.to_str());
}

#[test]
fn a_run_that_cannot_be_made_says_why() {
    let suite = Suite::new(["a.pass"]);
    let mut without_deqp = suite.command("--subset smoke");
    without_deqp.env_remove("DEQP_VK").env("PATH", suite.0.path());
    assert_refused(finish(without_deqp), "no deqp-vk was found. Build the `deqp-vk` target");
    assert_refused(suite.run("* --deqp-vk absent"), "there is no deqp-vk at absent");
    assert_refused(finish(suite.command("*")), "--icd");
    assert_refused(finish(suite.command("* --icd absent.json")), "there is no driver at absent.json");
    assert_refused(suite.run(""), "choose cases");
    assert_refused(suite.run("a.* b.*"), "no case matches `b.*`");
    assert_refused(suite.run("--subset heap"), "holds no case");
    assert_refused(suite.run("* --shard 0/2"), "from 1 to N");
    assert_refused(suite.run("--slice 100"), "0..100");
    assert_refused(suite.run("* -- --deqp-no-driver"), "VK_ERROR_INCOMPATIBLE_DRIVER");
}
