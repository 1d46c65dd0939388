//! Drives Chromium over a pair of pipes, with its DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    /// Since the page was opened.
    events: Vec<Value>,
}

impl Browser {
    pub fn start(profile: &Path) -> Self {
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

    pub fn call(&mut self, method: &str, params: Value) -> Value {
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

    pub fn open(&mut self, page: &Path, width: u32) {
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

    pub fn seen(&self, method: &str) -> Vec<&Value> {
        self.events
            .iter()
            .filter(|event| event["method"] == method)
            .map(|event| &event["params"])
            .collect()
    }

    pub fn value(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))["result"]["value"].take()
    }

    /// Presses and releases a key, such as "Tab".
    pub fn press(&mut self, key: &str, code: u32) {
        for kind in ["keyDown", "keyUp"] {
            let text = if key == "Enter" && kind == "keyDown" { "\r" } else { "" };
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}),
            );
        }
    }

    /// Fails unless the expression is true.
    #[track_caller]
    pub fn assert(&mut self, expression: &str) {
        let value = self.value(expression);
        assert!(
            value == true,
            "{expression} is {value} in {} at a width of {}",
            self.value("location.href"),
            self.value("innerWidth")
        );
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It leaves when its input ends.
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}
