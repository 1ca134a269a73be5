//! The overview for a terminal: a tree in a table, with a bar for each queue.

use std::fmt::Write;
use std::iter::repeat_n;

use anstyle::Style;

use super::{Line, Overview, Row, Section, percent};
use crate::diagnostic::printable;
use crate::queue::QueueId;
use crate::report::diagnostics::assumptions;
use crate::resource::{Resources, display_amount, short_name};

/// A line is at most this wide, unless a name alone is wider.
const COLUMNS: usize = 80;
const LEAST_NAME: usize = 12;
const LEAST_BAR: usize = 6;
const WIDEST_BAR: usize = 20;
const GAP: usize = 2;
const BOLD: Style = Style::new().bold();

/// The cells of a table, header first, and the fractions for the bar of each row below it.
struct Grid {
    cells: Vec<Vec<String>>,
    bars: Vec<[f32; 3]>,
}

impl Overview<'_> {
    /// A table for each partition and each resource that counts, styled for `anstream`.
    pub fn human(&self) -> String {
        let mut text = String::new();
        for section in &self.sections {
            let _ = writeln!(text, "{BOLD}{}{BOLD:#}\n", self.heading(section));
            let lines = self.lines(section, QueueId::ROOT);
            write_grids(&mut text, &self.grids(section, &lines));
        }
        let _ =
            writeln!(text, "█ guarantee  ░ maximum. Figures are those of Hadoop {}.", self.scheduler.version);
        if self.sections.iter().all(|section| section.nodes.is_none()) {
            text += "For amounts, give a cluster with --nodes, --cluster or --rm.\n";
        } else if !self.counts_all() {
            text += "The resource calculator counts only memory.\n";
        }
        text + assumptions(&self.assumptions).as_str()
    }

    fn grids(&self, section: &Section, lines: &[Line]) -> Vec<Grid> {
        let tree = self.tree(lines);
        let grid = |header: &[&str], resource, figures: &dyn Fn(&Row) -> Vec<String>| {
            let rows = lines.iter().map(|line| &section.rows[line.id.0]);
            let cells = tree
                .iter()
                .zip(rows.clone())
                .map(|(name, row)| [name.clone()].into_iter().chain(figures(row)).collect());
            Grid {
                cells: [header.iter().map(|title| printable(title).into_owned()).collect()]
                    .into_iter()
                    .chain(cells)
                    .collect(),
                bars: rows.map(|row| section.fractions(row, resource)).collect(),
            }
        };
        let Some(nodes) = section.nodes.as_ref().filter(|nodes| nodes.count > 0) else {
            return vec![grid(&["queue", "guarantee", "maximum"], Resources::MEMORY, &|row| {
                self.as_configured(section, row).into()
            })];
        };
        let columns = if section.has_usage() { 5 } else { 4 };
        let names = self.scheduler.global.types.names().iter().enumerate();
        let counted = names
            .filter(|&(index, _)| index == Resources::MEMORY || self.counts_all() && nodes.total[index] > 0);
        let grids = counted.map(|(index, name)| {
            let header = [short_name(name), "guarantee", "maximum", "one user", "AMs", "used"];
            let cell = |figure: &Option<Resources>| {
                figure.as_ref().map(|amounts| display_amount(name, amounts[index])).unwrap_or_default()
            };
            grid(&header[..=columns], index, &|row| {
                [&row.min, &row.max, &row.user, &row.am, &row.used][..columns]
                    .iter()
                    .copied()
                    .map(cell)
                    .collect()
            })
        });
        grids.collect()
    }

    /// Each line's name behind its branches.
    fn tree(&self, lines: &[Line]) -> Vec<String> {
        let mut trunks = Vec::new();
        let name = |line: &Line| {
            let (branch, trunk) = match line {
                Line { depth: 0, .. } => ("", ""),
                Line { is_last_child: true, .. } => ("└ ", "  "),
                Line { .. } => ("├ ", "│ "),
            };
            trunks.truncate(line.depth);
            let name = format!("{}{branch}{}", trunks.concat(), self.caption(line.id));
            trunks.push(trunk);
            name
        };
        lines.iter().map(name).collect()
    }

    /// The guarantee and the maximum where there are no nodes: an amount if it is absolute, else a share.
    pub(super) fn as_configured(&self, section: &Section, row: &Row) -> [String; 2] {
        [(&row.min, row.share), (&row.max, row.max_share)].map(|(amounts, share)| match amounts {
            Some(amounts) if section.nodes.is_none() => printable(&self.describe(amounts)).into_owned(),
            _ => percent(share),
        })
    }
}

/// Writes tables with the same columns, aligned with each other. They are laid out here because a general
/// table layout takes longer than all the rest of `show`.
fn write_grids(text: &mut String, grids: &[Grid]) {
    let mut widths = Vec::new();
    for row in grids.iter().flat_map(|grid| &grid.cells) {
        widths.resize(row.len(), 0);
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.chars().count().max(*width));
    }
    let Some((names, figures)) = widths.split_first_mut() else { return };
    let room = COLUMNS.saturating_sub(figures.iter().map(|width| GAP + width).sum::<usize>() + GAP);
    *names = room.saturating_sub(LEAST_BAR).max(LEAST_NAME).min(*names);
    let bar_width = room.saturating_sub(*names).clamp(LEAST_BAR, WIDEST_BAR);
    for grid in grids {
        for (row, [min, max, _]) in grid.cells.iter().zip([&[0.0; 3]].into_iter().chain(&grid.bars)) {
            write_cells(text, row, &widths);
            let [min, max] = [min, max].map(|&share| cells(share, bar_width));
            text.extend(
                repeat_n(' ', GAP).chain(repeat_n('█', min)).chain(repeat_n('░', max.saturating_sub(min))),
            );
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text.push('\n');
    }
}

/// A name that is wider than its column is never cut: its figures go on the next line.
fn write_cells(text: &mut String, row: &[String], widths: &[usize]) {
    for (column, (cell, &width)) in row.iter().zip(widths).enumerate() {
        let _ = match column {
            0 if cell.chars().count() > width => write!(text, "{cell}\n{:width$}", ""),
            0 => write!(text, "{cell:width$}"),
            _ => write!(text, "{cell:>0$}", GAP + width),
        };
    }
}

/// Anything at all gets one cell.
fn cells(share: f32, width: usize) -> usize {
    ((share * width as f32).round() as usize).max(usize::from(share > 0.0))
}
