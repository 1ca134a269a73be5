//! The one style of table that all commands print.

use comfy_table::Table;

use crate::diagnostic::printable;

/// Rows under a header, in aligned columns with no rules. Cells are made safe for a terminal.
pub fn plain<H: AsRef<str>, C: AsRef<str>>(header: &[H], rows: impl IntoIterator<Item = Vec<C>>) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING);
    table.set_header(header.iter().map(|cell| printable(cell.as_ref())));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell.as_ref())));
    }
    table.trim_fmt() + "\n"
}
