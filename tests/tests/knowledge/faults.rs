use std::process::{Output, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::home::Home;
use dsh_graphs_tests::model::{ScriptedModel, pages};

const SAVES: usize = 200;

/// Notes share titles, so that saves race for names and join each other's pages.
fn note(number: usize) -> String {
    format!(
        "Topic {} is a subject.\r\n\tcode  {number}\n\n\nend of <{number}>",
        number % 25
    )
}

/// A job writes its fact to three pages, so a partial one shows.
fn model() -> ScriptedModel {
    ScriptedModel::start(|request, _| {
        let number: usize = request
            .note()
            .rsplit_once('<')
            .unwrap()
            .1
            .trim_end_matches('>')
            .parse()
            .unwrap();
        let titles = [
            format!("Topic {}", number % 25),
            format!("Left {}", number % 20),
            format!("Right {}", number % 21),
        ];
        let page = |title| json!({"title": title, "category": "事物", "keyPoints": [format!("fact ({number})")], "relations": titles});
        pages(titles.iter().map(page).collect())
    })
}

/// Runs a command, and kills it after `life` if it is still going.
fn run_for(home: &Home, arguments: &[&str], life: Duration) -> Output {
    let mut child = home
        .command(arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let deadline = Instant::now() + life;
    while Instant::now() < deadline && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(500));
    }
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output
}

/// Kills about half of the runs at a random point, however fast the machine is.
struct Killer {
    random: Rng,
    typical: Duration,
}

impl Killer {
    fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            typical: Duration::from_millis(20),
        }
    }

    /// What the run printed before it ended or died.
    fn run(&mut self, home: &Home, arguments: &[&str]) -> String {
        let output = run_for(
            home,
            arguments,
            self.typical.mul_f64(0.3 + 1.4 * self.random.f64()),
        );
        self.typical = self
            .typical
            .mul_f64(if output.stdout.is_empty() { 1.1 } else { 0.9 });
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}

/// Returns the facts on the pages, after checking that every page and every job is whole.
fn landed_facts(home: &Home) -> Vec<usize> {
    // Any command first settles a commit that was cut short.
    assert_eq!(
        home.run(&["check", "--json"]).json()["brokenLinks"],
        json!([])
    );
    let wiki = home
        .files()
        .into_iter()
        .filter(|(file, _)| file.starts_with("wiki/"));
    let pages: Vec<String> = wiki
        .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
        .collect();
    for page in &pages {
        assert!(
            page.starts_with("---\ntitle: ")
                && page.contains("\n## 关联\n\n- ")
                && page.ends_with('\n'),
            "{page}"
        );
    }
    let all = pages.concat();
    let has_landed = |number: &usize| {
        let copies = all.matches(&format!("- fact ({number})\n")).count();
        assert!(
            copies == 0 || copies == 3,
            "job {number} is on {copies} of its 3 pages"
        );
        copies == 3
    };
    (0..SAVES).filter(has_landed).collect()
}

#[test]
fn processes_killed_at_random_lose_no_note_and_tear_no_page() {
    let (home, model) = (Home::new(), model());
    home.configure(&model.config);
    let mut killers = [Killer::new(1), Killer::new(2), Killer::new(3)];
    let mut acknowledged = Vec::new();
    for round in (0..SAVES).collect::<Vec<_>>().chunks(20) {
        let [first, second, organizer] = &mut killers;
        let save_all = |killer: &mut Killer, numbers: &[usize]| {
            let save = |&number: &usize| {
                let printed = killer.run(&home, &["save", "--json", &note(number)]);
                serde_json::from_str::<Value>(&printed)
                    .ok()
                    .map(|saved| (number, saved))
            };
            numbers.iter().filter_map(save).collect::<Vec<_>>()
        };
        std::thread::scope(|scope| {
            let savers = [
                scope.spawn(|| save_all(first, &round[..10])),
                scope.spawn(|| save_all(second, &round[10..])),
            ];
            (0..12).for_each(|_| drop(organizer.run(&home, &["organize"])));
            acknowledged.extend(savers.into_iter().flat_map(|saver| saver.join().unwrap()));
        });
        if home.vault().exists() {
            landed_facts(&home);
        }
    }
    assert!(
        (20..SAVES - 20).contains(&acknowledged.len()),
        "{} saves were acknowledged",
        acknowledged.len()
    );

    home.run(&["organize"]).success();
    let landed = landed_facts(&home);
    for (number, saved) in &acknowledged {
        assert!(
            home.text(saved["rawPath"].as_str().unwrap())
                .ends_with(&format!("\n\n{}", note(*number)))
        );
        assert!(landed.contains(number));
    }
    let status = home.run(&["status", "--json"]).json();
    assert_eq!(status["stats"]["raw"], landed.len());
    assert_eq!(
        home.text("log.md").lines().count(),
        1 + landed.len(),
        "each job is logged once"
    );
    assert_eq!(
        status["stats"]["pages"],
        home.text("index.md").matches("\n- [[").count()
    );
}

/// Runs a shell script in a mount namespace of its own, with a small tmpfs at `v` that holds one saved note.
#[cfg(target_os = "linux")]
fn on_a_small_disk(script: &str) -> String {
    let (home, model) = (
        Home::new(),
        ScriptedModel::start(|_, _| pages(json!([{"title": "Reef", "summary": "Filed"}]))),
    );
    home.configure(&model.config);
    let prelude = r#"
        set -eu; mkdir v; mount -t tmpfs -o size=256k none v
        k() { "$0" --config config.yml --root v "$@" 2>&1; }
        sums() { find v -type f ! -name running.json ! -name '*.lock' ! -name filler ! -path '*/replies/*' -exec cksum {} + | sort; }
        refused() { before=$(sums); if k "$@"; then return 1; fi; [ "$before" = "$(sums)" ] || { echo changed; exit 1; }; }
        k save "Kelp is a plant." >/dev/null
    "#;
    let mut shell = std::process::Command::new("unshare");
    shell.args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        &format!("{prelude}{script}"),
    ]);
    dsh_graphs_tests::run(
        shell
            .arg(dsh_graphs_tests::binary("dsh-knowledge"))
            .current_dir(home.path()),
    )
    .success()
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs unshare and the right to mount in a namespace"]
fn a_disk_that_fills_at_any_point_gives_an_error_and_changes_nothing() {
    // Space comes back one block at a time, so each command fails at each of its writes in turn.
    let printed = on_a_small_disk(
        r#"
        for command in "organize" "delete Reef" "undo" "save Sea"; do
            cat /dev/zero >v/filler 2>/dev/null || true
            while refused $command; do truncate -s -4096 v/filler; done
        done
        k check
        "#,
    );
    let errors: Vec<&str> = printed
        .lines()
        .filter(|line| line.starts_with("error"))
        .collect();
    assert!(
        errors.len() > 16
            && errors
                .iter()
                .all(|line| line.contains("No space left on device")),
        "{printed}"
    );
    assert!(
        printed.contains("Undid the deletion") && printed.ends_with("资料/Sea\n"),
        "{printed}"
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs unshare and the right to mount in a namespace"]
fn a_read_only_vault_refuses_changes_and_still_answers() {
    let printed = on_a_small_disk(
        "mount -o remount,ro,bind v; refused save Sea; refused organize; refused delete Kelp; k search plant",
    );
    assert_eq!(
        printed.matches("Read-only file system").count(),
        3,
        "{printed}"
    );
    assert!(printed.contains("- wiki/概念/Kelp · Kelp"));
}
