"""The same settings as XML in the many ways that Hadoop reads, misreads or refuses."""

import base64
from xml.sax.saxutils import escape, quoteattr

from draft import SCHEDULER_FILE, SITE_FILE, Dice, Json

PLAIN = "<property><name>{name}</name><value>{value}</value></property>"
OTHER = "<property><name>{name}</name><value>7</value>%s</property>"
#: Ways to write one property. `head` and `tail` are the halves of the value.
PROPERTIES = [
    "<property name={quoted_name} value={quoted_value}/>",
    "<property name={quoted_name} value='7'><value>{value}</value></property>",
    "<property><value>{value}</value><description>a &lt; b</description><name>\n {name}\n</name></property>",
    "<property><name>{name}</name><value>{head}<!-- why -->{tail}</value></property>",
    "<property><name>{name}</name><value>{head}<![CDATA[{raw_tail}]]></value></property>",
    "<property><name>{name}</name><value>{head}<b>{tail}</b></value></property>",
    "<property><name>{name}</name><value>7</value><value>{value}</value></property>",
    "<property><name>{name}</name><value>\n      {value}\n    </value></property>",
    "<property><name>{name}</name><value>{value}&#32;</value></property>",
    "<property><name>{name}</name><Value>{value}</Value></property>",
    "<property><name>{name}</name><value/></property>",
    "<property name={quoted_name} value=''/>",
    "<Property><name>{name}</name><value>{value}</value></Property>",
    "<property><name>{name}</name><value>{value}</value><property><name>x</name><value>y</value></property></property>",
    f"<group>{PLAIN}</group>",
    f"<!-- {PLAIN} -->",
    OTHER % "" + PLAIN,
    PLAIN + OTHER % "",
    OTHER % "<final>true</final>" + PLAIN,
    OTHER % "<final> true</final>" + PLAIN,
    "<property final='true' name={quoted_name} value={quoted_value}/>" + OTHER % "",
    PLAIN + "<property><name>{name}</name><value></value></property>",
    "<property><name>{name}</name><value/><final>true</final></property>" + PLAIN,
    "<property><name>v{n}</name><value>{value}</value></property><property><name>{name}</name><value>${{v{n}}}</value></property>",
    "<property><name>v{n}</name><value>{tail}</value></property><property><name>{name}</name><value>{head}${{v{n}}}</value></property>",
    "<property><name>v{n}</name><value>${{{name}}}</value></property><property><name>{name}</name><value>${{v{n}}}</value></property>",
    "<property><name>{name}</name><value>${{undefined.variable}}</value></property>",
]
#: Edits of a whole document, as the first occurrence of a text and its replacement.
DOCUMENT_EDITS = [
    ("<?xml", "\n<?xml"),
    ("<?xml", "<!-- licence --><?xml"),
    ("</configuration>", ""),
    ("</configuration>", "</configuration>x"),
    ("</configuration>", "</configuration><!-- end -->"),
    ("</configuration>", "</configuration><configuration/>"),
    ("</configuration>", "<!-- a -- b --></configuration>"),
    ("</configuration>", "R&D</configuration>"),
    ("</configuration>", "&nbsp;</configuration>"),
    ("</configuration>", "<!-- caf\xe9 --></configuration>"),
    ("</configuration>", "<property name='a' name='b'/></configuration>"),
    ("</configuration>", "<x:y/></configuration>"),
    ("</value>", "</valu>"),
    ("</property>", ""),
    ("<configuration", '<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>\n<configuration'),
    ("<configuration", "<!DOCTYPE configuration>\n<configuration"),
]


def mark_up(dice: Dice, files: Json) -> None:
    """Rewrites the scheduler file of a case, perhaps moving a part of it to another file."""
    pairs = files[SCHEDULER_FILE]
    styled = dice.some(range(len(pairs)), 1, 3)
    rows = [element(dice.choice(PROPERTIES) if n in styled else PLAIN, n, *pair) for n, pair in enumerate(pairs)]
    if dice.odds(0.25):
        rows = include_some(dice, rows, files)
    if dice.odds(0.15):
        types = [pair for pair in files[SITE_FILE] if pair[0].startswith("yarn.resource-types")]
        files[SITE_FILE] = [pair for pair in files[SITE_FILE] if pair not in types]
        files[dice.pick("resource-types.xml", "resource-types.xml", "core-site.xml")] = types
    text = document(rows)
    if dice.odds(0.25):
        text = text.replace(*dice.choice(DOCUMENT_EDITS), 1)
    if dice.odds(0.15):
        text = text.replace("\n", "\r\n")
    files[SCHEDULER_FILE] = saved(dice, text)


def element(form: str, n: int, name: str, value: str) -> str:
    head, tail = value[: len(value) // 2], value[len(value) // 2 :]
    plain = {"name": name, "value": value, "head": head, "tail": tail}
    escaped = {part: escape(text) for part, text in plain.items()}
    return form.format(n=n, raw_tail=tail, quoted_name=quoteattr(name), quoted_value=quoteattr(value), **escaped)


def document(rows: list[str]) -> str:
    body = "".join(f"  {row}\n" for row in rows)
    return (
        f'<?xml version="1.0"?>\n<configuration xmlns:xi="http://www.w3.org/2001/XInclude">\n{body}</configuration>\n'
    )


def include_some(dice: Dice, rows: list[str], files: Json) -> list[str]:
    cut = dice.randrange(len(rows))
    name = dice.pick("queues.xml", "parts/queues.xml")
    files[name] = document(rows[cut:])[: dice.pick(None, None, None, None, -5)]
    include = dice.pick(
        f'<xi:include href="{name}"/>',
        f'<xi:include href="{name}"/>',
        f'<include href="{name}"/>',
        f'<xi:include href="{name}"><xi:fallback/></xi:include>',
        '<xi:include href="absent.xml"/>',
        f'<xi:include href="absent.xml"><xi:fallback>{"".join(rows[cut:])}</xi:fallback></xi:include>',
    )
    return [*rows[:cut], include]


def saved(dice: Dice, text: str) -> Json:
    """The body of a file, mostly in UTF-8."""
    encoding = dice.weighted({"utf-8": 14, "utf-8-sig": 2, "utf-16": 1, "iso-8859-1": 1})
    if encoding == "utf-8":
        return text
    if encoding != "utf-8-sig" and dice.odds(0.7):
        text = text.replace('"1.0"', f'"1.0" encoding="{encoding.upper()}"', 1)
    return {"base64": base64.b64encode(text.encode(encoding)).decode()}
