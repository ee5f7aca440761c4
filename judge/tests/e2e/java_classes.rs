//! Java solutions that use sibling classes and packages, and the exact bytes of an export.

use crate::support::{TestWorkspace, require_tool};

const MAIN: &str = "import java.util.*;
import lib.Adder;
import lib.Adder.Pair;
import static lib.math.Numbers.*;

public class Sum {
    public static void main(String... args) {
        int gcd = gcd(SIX, 4), Unrelated = 0;
        List<Pair> pairs = List.of(new Pair());
        System.out.println(Adder.add(gcd, Sibling.ONE) + lib.math.Numbers.SIX * pairs.size() + Unrelated);
    }
}
";

#[test]
fn sibling_classes_and_packages_are_compiled_and_exported() {
    if !require_tool("javac") {
        return;
    }
    let workspace = TestWorkspace::new();
    workspace
        .write("Sum.java", MAIN)
        .write("Sum_1.in", "")
        .write("Sum_1.out", "9")
        .write("Sibling.java", "public class Sibling { static int ONE = 1; }")
        .write("Unrelated.java", "another solution, which does not compile")
        .write("lib/Adder.java", "package lib;\nimport java.math.BigInteger;\npublic final class Adder { public static class Pair {} public static int add(int a, int b) { return a + b + BigInteger.ZERO.intValue(); } }")
        .write("lib/math/Numbers.java", "package lib.math;\npublic class Numbers { public static final int SIX = 6; public static int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); } }");
    workspace.run_json("Sum.java").assert_result("AC 100/100");
    let export = workspace.run_judge("export Sum.java --site atcoder");
    export
        .assert_exit_code(0)
        .assert_stdout_contains("public class Main")
        .assert_stdout_contains("int gcd = Numbers.gcd(Numbers.SIX, 4)")
        .assert_stdout_contains("\nfinal class Adder");
    assert!(!export.stdout.contains("lib.") && !export.stdout.contains("another solution"));
}

#[test]
fn export_has_no_byte_order_mark() {
    if !require_tool("javac") {
        return;
    }
    let source = "public class Main {\r\n public static void main(String[] a) {} }\r\n";
    let workspace = TestWorkspace::new();
    workspace.write_test("1", "", "").write("solutions/p.java", format!("\u{feff}{source}"));
    assert_eq!(workspace.run_judge("export p --site atcoder").assert_exit_code(0).stdout, source);
}

#[test]
fn forced_export_is_compiled_even_without_tests() {
    let workspace = TestWorkspace::new();
    workspace
        .write("a.rs", "fn main() { oops }")
        .run_judge("export a.rs --force")
        .assert_exit_code(1)
        .assert_stderr_contains("`oops`")
        .assert_stdout_contains("fn main");
}

#[test]
fn an_unrelated_sibling_does_not_hide_a_library_class() {
    if !require_tool("javac") {
        return;
    }
    TestWorkspace::new()
        .write_test("1", "", "0")
        .write("solutions/Queue.java", "public class Queue {}")
        .write("solutions/p.java", "import java.util.*; class Main { public static void main(String[] a) { Queue<Integer> q = new ArrayDeque<>(); System.out.println(q.size()); } }")
        .run_json("p")
        .assert_result("AC 100/100");
}

#[test]
fn an_export_qualifies_enum_constants_and_refuses_to_hide_a_library_class() {
    if !require_tool("javac") {
        return;
    }
    let main = "import static lib.D.*; class Main { public static void main(String[] a) { System.out.println(L.ordinal()); } }";
    let workspace = TestWorkspace::new();
    workspace
        .write_test("1", "", "1")
        .write("solutions/lib/D.java", "package lib; import java.util.*; public enum D { U, L; Random random = new Random(); }")
        .write("solutions/p.java", main)
        .run_judge("export p --site atcoder")
        .assert_exit_code(0)
        .assert_stdout_contains("D.L.ordinal()");
    workspace
        .write("solutions/p.java", format!("{main} class Random {{}}"))
        .run_judge("export p --site atcoder")
        .assert_exit_code(2)
        .assert_stderr_contains("uses another class `Random`");
}
