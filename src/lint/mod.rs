//! The table of all rules, and the checks for what Hadoop accepts but nobody meant.
