//! The overview as a picture. For each partition: the tree as bands whose widths are the guarantees, then
//! a row for each queue with its guarantee, maximum and use.

use std::fmt::{Arguments, Write};

use super::{Line, Overview, Section, percent};
use crate::queue::QueueId;
use crate::report::escape::markup;
use crate::resource::Resources;

const WIDTH: f32 = 960.0;
const MARGIN: f32 = 20.0;
const ROW: f32 = 22.0;
const BAND: f32 = 26.0;
const INDENT: f32 = 14.0;
/// Where the columns start.
const BARS: f32 = 240.0;
const GUARANTEES: f32 = 525.0;
const MAXIMUMS: f32 = 740.0;
/// A bar leaves room after it for its percentage.
const BAR_WIDTH: f32 = GUARANTEES - BARS - 70.0;
/// A generous width of one character, for deciding what fits.
const CHARACTER: f32 = 7.0;
/// For the top queue, then for each of its children and their descendants in turn. White reads on all.
const TOP_COLOUR: &str = "#64748b";
const COLOURS: [&str; 6] = ["#2f6fde", "#0f8a7e", "#8b5cd6", "#c2417f", "#4d8a1f", "#0c84b0"];

/// The picture brings its own ground, so it reads on any page.
const STYLE: &str = "text{font:12px system-ui,sans-serif;fill:#1f2328}\
    .ground{fill:#fff;stroke:#d1d9e0}.track{fill:#eff2f5}.branch{fill:none;stroke:#9aa4af}\
    .heading{font-size:14px;font-weight:600}.dim{fill:#59636e}.on{fill:#fff;text-anchor:middle}\
    .max{opacity:.3}.used{fill:#f5a623}\
    @media(prefers-color-scheme:dark){text{fill:#e6edf3}.ground{fill:#0d1117;stroke:#3d444d}\
    .track{fill:#1c222b}.dim{fill:#9198a1}.max{opacity:.45}}";

/// Elements so far, and how far down they reach.
struct Canvas {
    body: String,
    y: f32,
}

impl Overview<'_> {
    /// The tree from `top` down, as a whole SVG document.
    pub fn svg(&self, top: QueueId) -> String {
        let mut canvas = Canvas { body: String::new(), y: MARGIN };
        for section in &self.sections {
            let lines = self.coloured(self.lines(section, top));
            canvas.text("heading", MARGIN, WIDTH - 2.0 * MARGIN, &self.heading(section));
            canvas.y += BAND + 2.0;
            self.bands(&mut canvas, section, &lines);
            self.rows(&mut canvas, section, &lines);
            canvas.y += MARGIN;
        }
        self.legend(&mut canvas);
        let (body, height) = (canvas.body, canvas.y + MARGIN / 2.0);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" role=\"img\">\n\
             <title>The queues' guarantees and maximums</title>\n<style>{STYLE}</style>\n\
             <rect class=\"ground\" x=\".5\" y=\".5\" width=\"{}\" height=\"{}\" rx=\"6\"/>\n{body}</svg>\n",
            WIDTH - 1.0,
            height - 1.0,
        )
    }

    /// A queue has the same colour in every partition.
    fn coloured(&self, lines: Vec<Line>) -> Vec<(Line, &'static str)> {
        let branches = lines.first().map_or(&[][..], |top| &self.scheduler[top.id].children);
        let (mut colours, mut colour) = (branches.iter().zip(COLOURS.into_iter().cycle()), TOP_COLOUR);
        let paint = |line: Line| {
            if line.depth == 1 {
                colour = colours.find(|&(&id, _)| id == line.id).map_or(TOP_COLOUR, |(_, colour)| colour);
            }
            (line, colour)
        };
        lines.into_iter().map(paint).collect()
    }

    /// Each queue lies under its parent, as wide as its guarantee.
    fn bands(&self, canvas: &mut Canvas, section: &Section, lines: &[(Line, &str)]) {
        let share = |line: &Line| section.fractions(&section.rows[line.id.0], Resources::MEMORY)[0];
        let Some(whole) = lines.first().map(|(top, _)| share(top)).filter(|&share| share > 0.0) else {
            return;
        };
        let (top, mut bottom) = (canvas.y, canvas.y);
        // For each depth, where its next queue starts and where its parent ends.
        let mut room = vec![(MARGIN, WIDTH - MARGIN)];
        for (line, colour) in lines {
            room.truncate(line.depth + 1);
            let (start, limit) = room[line.depth];
            let end = limit.min(start + share(line) / whole * (WIDTH - 2.0 * MARGIN));
            room[line.depth].0 = end;
            room.push((start, end));
            let (width, name) = (end - start, self.scheduler[line.id].name());
            if width < 0.1 {
                continue;
            }
            canvas.y = top + line.depth as f32 * BAND;
            bottom = bottom.max(canvas.y + BAND);
            canvas.add(format_args!("<g><title>{}</title>", markup(&self.scheduler[line.id].path)));
            canvas.bar("band", colour, start, width - (width / 4.0).min(2.0), BAND - 2.0);
            if name.chars().count() as f32 * CHARACTER + 4.0 < width {
                canvas.text("on", (start + end) / 2.0, width, name);
            }
            canvas.add(format_args!("</g>"));
        }
        canvas.y = bottom + MARGIN / 2.0;
    }

    fn rows(&self, canvas: &mut Canvas, section: &Section, lines: &[(Line, &str)]) {
        let scale = if section.nodes.is_some() {
            "share of the partition's memory"
        } else {
            "share of the partition"
        };
        for (x, title) in [(MARGIN, "queue"), (BARS, scale), (GUARANTEES, "guarantee"), (MAXIMUMS, "maximum")]
        {
            canvas.text("dim", x, BAR_WIDTH, title);
        }
        canvas.y += ROW;
        // For each depth, where the trunk below the latest queue has got to.
        let mut trunks: Vec<f32> = Vec::new();
        for &(line, colour) in lines {
            let row = &section.rows[line.id.0];
            let [guarantee, maximum] = self.bounds(section, line.id);
            let used =
                row.used.as_ref().map(|used| format!("; uses {}", self.describe(used))).unwrap_or_default();
            let summary =
                format!("{}: guarantee {guarantee}; maximum {maximum}{used}", self.scheduler[line.id].path);
            canvas.add(format_args!("<g><title>{}</title>", markup(&summary)));

            let (x, middle) = ((MARGIN + line.depth as f32 * INDENT).min(BARS / 1.5), canvas.y + ROW / 2.0);
            trunks.truncate(line.depth);
            if let Some(from) = trunks.last_mut() {
                canvas.add(format_args!(
                    "<path class=\"branch\" d=\"M{} {from}V{}h7\"/>",
                    x - 9.5,
                    middle + 0.5
                ));
                *from = middle;
            }
            trunks.push(middle + 8.0);
            canvas.text("name", x, BARS - x - 6.0, &self.caption(line.id));
            let fractions = section.fractions(row, Resources::MEMORY);
            canvas.gauge(BARS, BAR_WIDTH, colour, fractions);
            if section.nodes.is_some() {
                canvas.text("dim", BARS + BAR_WIDTH + 6.0, 60.0, &percent(fractions[0]));
            }
            canvas.text("figure", GUARANTEES, MAXIMUMS - GUARANTEES, &guarantee);
            canvas.text("dim", MAXIMUMS, WIDTH - MAXIMUMS, &maximum);
            canvas.add(format_args!("</g>"));
            canvas.y += ROW;
        }
    }

    fn legend(&self, canvas: &mut Canvas) {
        let used = self.sections.iter().any(Section::has_usage).then_some(("used", "in use", 4.0));
        let entries = [("min", "guarantee", 12.0), ("max", "maximum", 12.0)].into_iter().chain(used);
        for (index, (class, title, height)) in entries.enumerate() {
            let x = MARGIN + index as f32 * 110.0;
            canvas.bar(class, TOP_COLOUR, x, 18.0, height);
            canvas.text("dim", x + 24.0, 80.0, title);
        }
        canvas.text("dim", MAXIMUMS, WIDTH - MAXIMUMS, &format!("Hadoop {}", self.scheduler.version));
        canvas.y += ROW;
    }
}

impl Canvas {
    fn gauge(&mut self, x: f32, width: f32, colour: &str, [min, max, used]: [f32; 3]) {
        for (class, share, height) in
            [("track", 1.0, 14.0), ("max", max, 14.0), ("min", min, 14.0), ("used", used, 4.0)]
        {
            if share > 0.0 {
                self.bar(class, colour, x, (share * width).max(1.0), height);
            }
        }
    }

    /// A rectangle in the middle of the current row. A class with a fill of its own overrides `colour`.
    fn bar(&mut self, class: &str, colour: &str, x: f32, width: f32, height: f32) {
        let y = self.y + (ROW - height) / 2.0;
        self.add(format_args!(
            "<rect class=\"{class}\" x=\"{x:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"{height}\" fill=\"{colour}\"/>"
        ));
    }

    /// Text in the current row, cut to about `width`.
    fn text(&mut self, class: &str, x: f32, width: f32, text: &str) {
        let cut = text
            .char_indices()
            .nth((width / CHARACTER) as usize + 2)
            .map(|(at, _)| [&text[..at], "…"].concat());
        let (y, text) = (self.y + 15.0, markup(cut.as_deref().unwrap_or(text)));
        self.add(format_args!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y}\">{text}</text>"));
    }

    fn add(&mut self, element: Arguments<'_>) {
        let _ = writeln!(self.body, "{element}");
    }
}
