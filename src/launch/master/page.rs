//! The tracking page. Anyone who can reach the port can read it, so it has no command, variable or output.

use std::fmt::Write;
use std::rc::Rc;

use crate::coordinator::TaskStatus;
use crate::launch::Report;
use crate::report::escape::markup;

/// The replies that are still current. However often they are asked for, each is made once.
#[derive(Default)]
pub struct Pages {
    html: Option<Rc<[u8]>>,
    json: Option<Rc<[u8]>>,
}

impl Pages {
    /// The whole HTTP reply for a path.
    pub fn reply(&mut self, path: &str, report: impl FnOnce() -> Report) -> Rc<[u8]> {
        let public = || {
            let mut report = report();
            report.status.failure.iter_mut().for_each(|fault| fault.stderr.clear());
            report
        };
        let json = |report| serde_json::to_string(&report).unwrap_or_default();
        match path {
            "/" => self.html.get_or_insert_with(|| http("200 OK", "text/html", &html(&public()))).clone(),
            "/status.json" => {
                self.json.get_or_insert_with(|| http("200 OK", "application/json", &json(public()))).clone()
            }
            _ => http("404 Not Found", "text/plain", "The pages here are / and /status.json.\n"),
        }
    }
}

fn http(status: &str, media_type: &str, body: &str) -> Rc<[u8]> {
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}; charset=utf-8\r\nContent-Length: {}\r\n\
         Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\n\
         Cache-Control: no-store\r\nConnection: close\r\n\r\n",
        body.len()
    );
    head.bytes().chain(body.bytes()).collect()
}

fn html(report: &Report) -> String {
    let status = &report.status;
    let (name, application) = (markup(&report.name), markup(&report.application));
    let fault = status.failure.as_ref().map(ToString::to_string);
    let message = markup(status.message.as_ref().or(fault.as_ref()).map_or("", String::as_str));
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta http-equiv=\"refresh\" content=\"10\">\n\
         <title>{name}</title>\n\
         <style>body{{font-family:sans-serif;margin:2em}}th,td{{text-align:left;padding:.2em 1.5em .2em 0}}</style>\n\
         <h1>{name}</h1>\n<p>{application}: {}, attempt {}.</p>\n<p>{message}</p>\n<table>\n\
         <tr><th>Task<th>State<th>Host<th>Exit code<th>Peak memory<th>Links\n",
        status.state, status.attempt,
    );
    for task in &status.tasks {
        let _ = writeln!(page, "{}", row(task));
    }
    page + "</table></html>\n"
}

fn row(task: &TaskStatus) -> String {
    let link = |label, target: &Option<String>| match target.as_deref() {
        Some(url) if url.starts_with("http://") || url.starts_with("https://") => {
            format!("<a href=\"{}\">{label}</a> ", markup(url))
        }
        path => markup(path.unwrap_or_default()) + " ",
    };
    format!(
        "<tr><td>{}<td>{}<td>{}<td>{}<td>{}<td>{}{}",
        task.id,
        task.state,
        markup(task.host.as_deref().unwrap_or_default()),
        task.exit_code.map(|code| code.to_string()).unwrap_or_default(),
        task.peak_memory_mb.map(|megabytes| format!("{megabytes} MB")).unwrap_or_default(),
        link("logs", &task.logs),
        link("TensorBoard", &task.tensorboard),
    )
}
