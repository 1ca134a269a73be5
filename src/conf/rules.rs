//! What can be wrong with a configuration file before any queue is looked at.

use crate::diagnostic::rules;

rules! {
    BAD_ENCODING: Error "bad-encoding", "The bytes of a file are not text in its encoding",
        "A file is UTF-8 unless it starts with a byte-order mark or, in XML, declares another encoding. \
        One stray byte, even in a comment, makes Hadoop refuse an XML file. Save the file as UTF-8.";
    MALFORMED_XML: Error "malformed-xml", "A file is not well-formed XML",
        "Hadoop stops at the first fault in the XML, and so does yarnfit. The usual ones are a tag that is \
        not closed, `--` inside a comment, a bare `&` or `<` in a value, anything before `<?xml`, and \
        `xi:include` without an `xmlns:xi` attribute.";
    BAD_INCLUDE: Error "bad-include", "An included file is missing, or includes itself",
        "The ResourceManager looks for a relative `href` on its class path, which holds the conf directory. \
        It refuses a file whose include is missing, unless the include has a `<xi:fallback>`.";
    UNREAD_INCLUDE: Warning "unread-include", "A file refers to a part that yarnfit does not read",
        "yarnfit reads includes from the conf directory only, and loads no external entity or DTD. \
        The ResourceManager does read them, and fails if it cannot, so the answer holds only if the part is \
        there and changes nothing. To have it checked, put it in the conf directory and use `xi:include`.";
    OVER_LIMIT: Error "over-limit", "A file goes past one of yarnfit's limits",
        "Nesting, includes, entities and variables are bounded, far above real use, so that a hostile or \
        broken file cannot exhaust the machine. The message names the limit.";
    LOST_SETTING: Warning "lost-setting", "Hadoop drops a setting while it reads the XML",
        "Hadoop skips elements that it does not know, and tags are case-sensitive. So a misspelt `property`, \
        `name` or `value` tag, a property inside another, or two names in one property lose a setting \
        with no message.";
    MALFORMED_SETTINGS: Error "malformed-settings", "Settings in JSON or `key=value` form cannot be read",
        "Besides Hadoop's XML, yarnfit reads one `key=value` a line as Ambari shows them, EMR's \
        classification JSON, and the JSON of `/ws/v1/cluster/scheduler-conf`. It goes by the first character \
        of the file, unless the name ends in `.xml`.";
    NOT_CAPACITY_SCHEDULER: Error "not-capacity-scheduler", "The file is a template, or another kind of file",
        "A Fair Scheduler's allocation file has to be converted, and a Jinja, Go or ERB template rendered, \
        before there is anything to check. A placeholder that Hadoop would take for plain text, such as one \
        in an ACL, is a warning.";
    VARIABLE_DEPTH: Error "variable-depth", "A value needs 20 or more `${...}` substitutions",
        "Hadoop gives up on a value at its 20th substitution, whether the variables stand side by side, nest \
        or form a cycle. Break the cycle, or write some of the values out.";
    UNKNOWN_VARIABLE: Warning "unknown-variable", "A `${...}` variable is defined in no file that was read",
        "Hadoop leaves an undefined variable in the value as it is written. This one may be defined in a \
        file that yarnfit has not seen, so the value is not checked. Give it with `--site` or `-D`.";
    BAD_NUMBER: Error "bad-number", "Hadoop cannot read a value as a number",
        "Hadoop trims the value and hands it to Java. A whole number may have a sign or start with `0x`, \
        but `5.0` is not one. No number takes a unit, a percent sign or a decimal comma, and a blank is \
        not a number.";
    BAD_ESCAPE: Error "bad-escape", "A `\\u` escape in a properties file is malformed",
        "In a Java properties file `\\u` must be followed by four hexadecimal digits. Write a backslash as \
        `\\\\`, or use forward slashes in paths.";
}
