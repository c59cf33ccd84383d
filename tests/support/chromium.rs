//! Drives a headless Chromium through the DevTools protocol, over a pipe.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// The shell script that starts the browser. Chromium reads commands from descriptor 3 and writes
/// to descriptor 4. No host name resolves, so the browser can reach nothing but files.
const LAUNCH_SCRIPT: &str = r#"exec "${CHROMIUM:-chromium}" --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
    --no-first-run --disable-background-networking --disable-component-update --no-proxy-server \
    --host-resolver-rules="MAP * ~NOTFOUND" --hide-scrollbars --remote-debugging-pipe --user-data-dir="$0" \
    3<&0 4>&1 </dev/null >/dev/null 2>&1"#;
const REPLY_TIMEOUT: Duration = Duration::from_secs(120);

/// A browser with one tab.
pub struct Chromium {
    child: Child,
    commands: ChildStdin,
    messages: Receiver<Value>,
    session: Option<Value>,
    last_command_id: u64,
    /// Every event since the page was opened.
    pub events: Vec<Value>,
}

impl Chromium {
    /// Starts `$CHROMIUM`, or `chromium`, with its profile in `profile`.
    pub fn start(profile: &Path) -> Self {
        let mut command = Command::new("sh");
        let mut child = command
            .args(["-c", LAUNCH_SCRIPT])
            .arg(profile)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (commands, replies) = (
            child.stdin.take().unwrap(),
            BufReader::new(child.stdout.take().unwrap()),
        );
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            replies
                .split(0)
                .map_while(Result::ok)
                .try_for_each(|bytes| sender.send(serde_json::from_slice(&bytes).unwrap()))
        });
        let mut browser = Self {
            child,
            commands,
            messages,
            session: None,
            last_command_id: 0,
            events: Vec::new(),
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call(
            "Target.attachToTarget",
            json!({"targetId": tab["targetId"], "flatten": true}),
        );
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1280, 900);
        browser
    }

    fn receive(&mut self) -> Value {
        let message = self
            .messages
            .recv_timeout(REPLY_TIMEOUT)
            .expect("Chromium is not installed, or stopped answering");
        // An open dialog would block every later command.
        assert_ne!(
            message["method"], "Page.javascriptDialogOpening",
            "{message}"
        );
        message
    }

    /// Sends a command of the DevTools protocol, and returns its result.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_command_id += 1;
        let mut command = json!({"id": self.last_command_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.commands
            .write_all(format!("{command}\0").as_bytes())
            .expect("Chromium is not installed, or has died");
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_command_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// Sets the size of the window.
    pub fn resize(&mut self, width: u32, height: u32) {
        let metrics =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Opens a file, and waits until it has loaded.
    pub fn open(&mut self, path: &Path) {
        self.evaluate("0");
        self.events.clear();
        self.call(
            "Page.navigate",
            json!({"url": format!("file://{}", path.display())}),
        );
        while !self
            .events
            .iter()
            .any(|event| event["method"] == "Page.loadEventFired")
        {
            let event = self.receive();
            self.events.push(event);
        }
    }

    /// Evaluates a JavaScript expression, and returns its value. A promise is awaited.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let mut reply = self.call(
            "Runtime.evaluate",
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true}),
        );
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// Clicks the middle of an element with the mouse.
    pub fn click(&mut self, selector: &str) {
        let at = self.evaluate(&format!(
            "{{ const it = document.querySelector({selector:?}); it.scrollIntoView({{block: 'center'}});
                const box = it.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1}),
            );
        }
    }

    /// Presses and releases a key, which has the name that `KeyboardEvent.key` gives it.
    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            _ if key.chars().count() == 1 => (0, key),
            _ => (0, ""),
        };
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}),
            );
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Closing is better than killing, because the browser then ends its own child processes.
        if self
            .commands
            .write_all(b"{\"id\":0,\"method\":\"Browser.close\"}\0")
            .is_err()
        {
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}
