//! A file together with the parts that it includes.

use std::sync::Arc;

use encoding_rs::Encoding;

use super::loader::Loader;
use super::{Fault, over_limit, prolog, syntax};
use crate::conf::rules::{BAD_INCLUDE, UNREAD_INCLUDE};
use crate::conf::{Document, Files, MAX_PROPERTIES, Referenced, excerpt};
use crate::diagnostic::{Assumption, Diagnostic, Findings, Source, Span};

/// The deepest that includes may nest.
const MAX_INCLUDE_DEPTH: usize = 16;

/// The most includes that a file and its parts may have.
const MAX_INCLUDES: usize = 1000;

/// The most that the included files may hold together.
const MAX_INCLUDED_BYTES: usize = 32 << 20;

/// The most text that the names and values may hold together.
const MAX_TEXT_BYTES: usize = 64 << 20;

/// Warnings past this many are not reported.
const MAX_WARNINGS: usize = 10_000;

/// Reads a file and what it includes.
pub fn read(name: &str, bytes: &[u8], files: &dyn Files) -> Document {
    let mut findings = Findings::default();
    let (source, encoding) = prolog::decode(name, bytes, &mut findings);
    let document = Document::new(source.clone(), findings);
    let mut whole =
        Whole { document, files, chain: Vec::new(), includes: 0, included_bytes: 0, text_bytes: 0 };
    if let Err(fault) = whole.load(&source, encoding) {
        whole.document.findings.report(*fault);
    }
    whole.document
}

/// What a file shares with the parts that it includes.
pub struct Whole<'a> {
    pub document: Document,
    files: &'a dyn Files,
    /// The file that is being read, after those that include it.
    chain: Vec<Arc<Source>>,
    includes: usize,
    included_bytes: usize,
    text_bytes: usize,
}

impl Whole<'_> {
    fn load(&mut self, source: &Arc<Source>, encoding: &'static Encoding) -> Result<(), Fault> {
        self.chain.push(source.clone());
        syntax::read(source, encoding, &mut Loader::new(self, source))?;
        self.chain.pop();
        Ok(())
    }

    /// Reads the file that `href` names, if it is in the conf directory.
    pub fn include(&mut self, href: &str, span: Span) -> Result<Option<Unread>, Fault> {
        self.count_include(&span)?;
        let (name, bytes) = match self.files.read(href) {
            Referenced::Found { name, bytes } => (name, bytes),
            other => {
                let is_missing = matches!(other, Referenced::Missing);
                return Ok(Some(Unread { href: href.into(), span, is_missing }));
            }
        };
        if self.chain.iter().any(|source| source.name() == name) {
            let diagnostic = Diagnostic::new(&BAD_INCLUDE, format!("`{}` includes itself", excerpt(href)));
            return Err(diagnostic.at(&span).help("remove one include of the cycle").into());
        }
        self.included_bytes += bytes.len();
        if self.included_bytes > MAX_INCLUDED_BYTES {
            return Err(over_limit(&span, format!("{} MiB of included files", MAX_INCLUDED_BYTES >> 20)));
        }
        let (source, encoding) = prolog::decode(&name, &bytes, &mut self.document.findings);
        self.load(&source, encoding).map_err(|fault| fault.also(&span, "included here"))?;
        Ok(None)
    }

    pub fn finish_include(&mut self, Unread { href, span, is_missing }: Unread, has_fallback: bool) {
        let findings = &mut self.document.findings;
        match (is_missing, has_fallback) {
            (true, true) => {}
            (true, false) => {
                let message = format!("the included file `{}` is not in the conf directory", excerpt(&href));
                let help = "correct the name, add the file, or give the include an empty `<xi:fallback/>`";
                findings.report(Diagnostic::new(&BAD_INCLUDE, message).at(&span).help(help));
            }
            (false, true) => {
                findings.assume(Assumption::new(href, "no such file, so that its fallback counts"))
            }
            (false, false) => {
                self.document.is_partial = true;
                self.assume_harmless(&href, &span);
            }
        }
    }

    /// An external entity or DTD is not loaded, but Hadoop fails without it.
    pub fn external(&mut self, address: &str, span: &Span) -> Result<(), Fault> {
        self.count_include(span)?;
        if matches!(self.files.read(address), Referenced::Missing) {
            let message =
                format!("Hadoop has to load `{}`, which is not in the conf directory", excerpt(address));
            let help = "remove the reference; for a file of properties, use `xi:include`";
            return Err(Diagnostic::new(&BAD_INCLUDE, message).at(span).help(help).into());
        }
        self.assume_harmless(address, span);
        Ok(())
    }

    fn count_include(&mut self, span: &Span) -> Result<(), Fault> {
        self.includes += 1;
        if self.includes > MAX_INCLUDES || self.chain.len() > MAX_INCLUDE_DEPTH {
            return Err(over_limit(
                span,
                format!("{MAX_INCLUDES} includes, or {MAX_INCLUDE_DEPTH} levels of them"),
            ));
        }
        Ok(())
    }

    fn assume_harmless(&mut self, address: &str, span: &Span) {
        let message = format!("`{}` is not read, so what it holds is not checked", excerpt(address));
        let help = "put it in the conf directory, and refer to it with `xi:include`";
        self.document.findings.report(Diagnostic::new(&UNREAD_INCLUDE, message).at(span).help(help));
        let needs = "well-formed XML that the ResourceManager can read, and that changes no answer";
        self.document.findings.assume(Assumption::new(excerpt(address), needs));
    }

    pub fn warn(&mut self, diagnostic: Diagnostic) {
        if self.document.findings.diagnostics.len() < MAX_WARNINGS {
            self.document.findings.report(diagnostic);
        }
    }

    /// Counts `bytes` of names and values towards their limit.
    pub fn keep(&mut self, bytes: usize, span: &Span) -> Result<(), Fault> {
        self.text_bytes += bytes;
        if self.text_bytes > MAX_TEXT_BYTES || self.document.properties.len() >= MAX_PROPERTIES {
            return Err(over_limit(
                span,
                format!("{MAX_PROPERTIES} properties, or {} MiB in them", MAX_TEXT_BYTES >> 20),
            ));
        }
        Ok(())
    }
}

/// An include whose file was not read.
pub struct Unread {
    href: String,
    span: Span,
    /// Otherwise only the ResourceManager's machine knows.
    is_missing: bool,
}
