//! Other tools' job formats, translated into a job.

use crate::diagnostic::rules;

rules! {
    IGNORED: Warning "import-ignored", "A setting of another launcher is ignored",
        "The setting concerns only the other launcher's own workings, so the job is the same without it.";
    AMBIGUOUS: Error "import-ambiguous", "Another launcher's job can be read in two ways",
        "Two keys give one setting different values, or a flag after `--args` could belong to yarnfit or to \
         the script. yarnfit does not guess: remove one of the keys, or move the flag.";
}
