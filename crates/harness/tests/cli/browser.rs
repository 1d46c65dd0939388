//! Reports in a real browser. Chromium is driven over a pair of pipes, with its DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Desk;

struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    /// Since the page was opened.
    events: Vec<Value>,
}

impl Browser {
    fn start(profile: &Path) -> Self {
        let script = r#"exec chromium --headless --no-sandbox --disable-gpu --no-first-run \
            --disable-background-networking --disable-component-update \
            --remote-debugging-pipe --user-data-dir="$0" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(profile).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, events: Vec::new() };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call(
            "Target.attachToTarget",
            json!({"targetId": target["targetId"], "flatten": true}),
        );
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Network", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn next(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert!(message.pop().is_some(), "chromium did not start, or has stopped");
        serde_json::from_slice(&message).unwrap()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut call = json!({"id": 1, "method": method, "params": params});
        self.session.iter().for_each(|session| call["sessionId"] = session.clone());
        write!(self.process.stdin.as_mut().unwrap(), "{call}\0").unwrap();
        loop {
            match self.next() {
                reply if reply["id"] == 1 => {
                    return reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone();
                }
                event => self.events.push(event),
            }
        }
    }

    fn open(&mut self, page: &Path, width: u32) {
        let metrics =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
        self.events.clear();
        self.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        while self.seen("Page.loadEventFired").is_empty() {
            let event = self.next();
            self.events.push(event);
        }
    }

    fn seen(&self, method: &str) -> Vec<&Value> {
        self.events
            .iter()
            .filter(|event| event["method"] == method)
            .map(|event| &event["params"])
            .collect()
    }

    fn value(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))["result"]["value"].take()
    }

    /// Every text of every chart lies inside its frame, and clear of the others.
    fn check_texts(&mut self, page: &Path) {
        let charts = self.value(
            "[...document.querySelectorAll('svg')].map(svg => [svg, ...svg.querySelectorAll('text')]
                .map(each => [each.textContent.trim(), each.getBoundingClientRect().toJSON()]))",
        );
        let sides = |each: &Value| {
            ["left", "top", "right", "bottom"].map(|side| each[1][side].as_f64().unwrap())
        };
        for chart in charts.as_array().unwrap() {
            let (frame, texts) = chart.as_array().unwrap().split_first().unwrap();
            for (i, text) in texts.iter().enumerate().filter(|(_, text)| text[0] != "") {
                let (own, frame) = (sides(text), sides(frame));
                let is_inside = own[0] >= frame[0]
                    && own[1] >= frame[1]
                    && own[2] <= frame[2]
                    && own[3] <= frame[3];
                assert!(is_inside, "{}: {} is clipped", page.display(), text[0]);
                for other in &texts[..i] {
                    let overlap = |axis: usize| {
                        own[axis + 2].min(sides(other)[axis + 2])
                            - own[axis].max(sides(other)[axis])
                    };
                    assert!(
                        overlap(0) < 1.0 || overlap(1) < 2.0,
                        "{}: {} overlaps {}",
                        page.display(),
                        text[0],
                        other[0]
                    );
                }
            }
        }
    }

    fn check(&mut self, page: &Path) {
        for width in [1400, 360] {
            self.open(page, width);
            assert!(
                self.value("document.documentElement.scrollWidth").as_u64() <= Some(width.into()),
                "{}",
                page.display()
            );
            self.check_texts(page);
            // The last spot lies on top of the others.
            let spot = self.value(
                "{ const spot = [...document.querySelectorAll('.spot')].at(-1);
                   spot.scrollIntoView({block: 'center', inline: 'center'});
                   const {x, y, width, height} = spot.getBoundingClientRect();
                   ({type: 'mouseMoved', x: x + width / 2, y: y + height / 2}) }",
            );
            self.call("Input.dispatchMouseEvent", spot);
            let tip = self.value(
                "getComputedStyle(document.querySelector('.spot:hover'), '::after').content",
            );
            assert!(
                tip.as_str().is_some_and(|tip| tip.contains(": ")),
                "{}: {tip}",
                page.display()
            );
            let requests = self.seen("Network.requestWillBeSent");
            assert!(
                requests.iter().all(|request| request["type"] == "Document"
                    || request["request"]["url"] == "data:,"),
                "{requests:?}"
            );
            for noise in [
                "Log.entryAdded",
                "Runtime.consoleAPICalled",
                "Runtime.exceptionThrown",
                "Page.javascriptDialogOpening",
            ] {
                assert!(self.seen(noise).is_empty(), "{:?}", self.seen(noise));
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It leaves when its input ends.
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs chromium"]
fn published_reports_work_on_a_desktop_and_a_phone() {
    let desk = Desk::new();
    let mut browser = Browser::start(&desk.path("profile"));
    let runs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../results").read_dir().unwrap();
    let checked = runs
        .map(|run| run.unwrap().path().canonicalize().unwrap())
        .filter(|run| run.is_dir())
        .map(|run| browser.check(&run.join("report.html")));
    assert!(checked.count() > 10);
}

#[test]
#[ignore = "needs chromium"]
fn awkward_data_and_titles_stay_readable_text() {
    let desk = Desk::new();
    let mut browser = Browser::start(&desk.path("profile"));
    let hostile = "<script>&\"alert(1)</script></title></svg>";
    let long = "What does a very long title do? ".repeat(4);
    for (title, sweep) in [
        (hostile, "filter = 'bloom'\ncapacity = 100\n[[chart]]"),
        (&long, "filter = 'cuckoo'\ncapacity = [100, 200]\n[[chart]]\ny = 'false_negatives'"),
        (
            &"布隆过滤器与布谷鸟过滤器的误报率比较".repeat(4),
            "filter = 'bloom'\ncapacity = [100, 1000]\nfp_target = 1e-12\nprobes = 1000\n[[chart]]",
        ),
        (
            &"W".repeat(100),
            "filter = 'bloom'\ncapacity = 1000\nbits_budget = '8..12'\nhashes = '1..20'\n[[chart]]\nseries = 'hashes'",
        ),
        (
            "panels",
            "filter = 'cuckoo'\ncapacity = 100\nmeasure = 'fill'\nbucket_size = '1..8'\nfingerprint_bits = '2..14'\nmax_swaps = '1..7'\n[[chart]]\nx = 'fingerprint_bits'\ny = 'bucket_size'\nz = 'load_factor'",
        ),
    ] {
        desk.write("x.toml", format!("title = '{title}'\nnotes = '{hostile}'\ntrials = 2\n[[sweep]]\n{sweep}\ntitle = '{title}'"));
        desk.run("run x.toml --out out --fresh");
        browser.check(&desk.path("out/report.html"));
        assert_eq!(browser.value("document.querySelector('h1').textContent"), title);
        assert_eq!(browser.value("document.querySelectorAll('script').length"), 0);
        let drawn = browser.value("[...document.querySelectorAll('svg text')].map(text => text.textContent).join('').replace(/\\s/g, '')");
        assert!(drawn.as_str().unwrap().starts_with(&title.replace(' ', "")), "{drawn}");
    }
}
