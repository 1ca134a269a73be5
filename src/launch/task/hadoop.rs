//! The variables with which TensorFlow and PyArrow read `hdfs://` paths. Both load Hadoop's `libhdfs`, which
//! starts a JVM inside the task. They are made on the node, from where that node has Hadoop and Java.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// Where the client's jars are, below a home: in Apache's layout, and in that of the packaged distributions.
const JAR_DIRECTORIES: [&str; 6] = [
    "share/hadoop/common",
    "share/hadoop/common/lib",
    "share/hadoop/hdfs",
    "share/hadoop/hdfs/lib",
    "",
    "lib",
];
/// Where `libjvm.so` is, below the home of Java 9 and later, and of Java 8.
const JVM_DIRECTORIES: [&str; 3] = ["lib/server", "jre/lib/amd64/server", "jre/lib/aarch64/server"];

/// Nothing if the node names no Hadoop.
pub fn variables(lookup: impl Fn(&str) -> Option<OsString>) -> Vec<(&'static str, OsString)> {
    let path = |name| lookup(name).map(PathBuf::from);
    let mut homes: Vec<_> =
        ["HADOOP_HDFS_HOME", "HADOOP_COMMON_HOME", "HADOOP_HOME"].into_iter().filter_map(path).collect();
    homes.dedup();
    let Some(hdfs_home) = homes.first() else { return Vec::new() };
    let search_path = |name, entries: Vec<PathBuf>| {
        let entries = lookup(name).into_iter().chain(entries.into_iter().map(PathBuf::into_os_string));
        (name, entries.collect::<Vec<_>>().join(":".as_ref()))
    };
    // A JVM that is started from C does not expand `*` in its class path.
    let jars = homes.iter().flat_map(|home| JAR_DIRECTORIES.map(|directory| jars_in(&home.join(directory))));
    let classes = path("HADOOP_CONF_DIR").into_iter().chain(jars.flatten()).collect();
    let jvms =
        path("JAVA_HOME").into_iter().flat_map(|home| JVM_DIRECTORIES.map(|directory| home.join(directory)));
    let libraries = jvms.chain(homes.iter().map(|home| home.join("lib/native"))).filter(|path| path.is_dir());
    let mut variables = vec![
        ("HADOOP_HDFS_HOME", hdfs_home.into()),
        search_path("CLASSPATH", classes),
        search_path("LD_LIBRARY_PATH", libraries.collect()),
    ];
    variables.retain(|(_, value)| !value.is_empty());
    variables
}

fn jars_in(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut jars: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|suffix| suffix == "jar")).collect();
    jars.sort();
    jars
}
