//! Puts a job's files on HDFS or a shared disk.
