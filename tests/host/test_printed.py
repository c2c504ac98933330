"""What a program's output says of its own result."""

import pytest

from ascinterp.findings.ledger import Ledger
from ascinterp.host.printed import PrintedVerdict
from ascinterp.host.rewrite import HostSite

FAILING = """
test failed!|test fail! wrong count: 4|[Failed] the sums differ|Verification FAILED|FAIL|[  FAILED  ] Add.Small
case 0 failed|Test 0: FAILED|block 0 failed|check failed at index 0|failed: 0.5 against 1.5|63 passed, 1 failed
10 failed|3 failures|failed_count=3|failCount: 2|num_failed = 10|0 passed, 2 failed|0 errors, test failed
\x1b[31mFAILED\x1b[0m|passed: false|the check did not pass|Mismatch at index 0: 1 against 2|mismatches: 12
wrongNum: 3|errors: 2|found 5 errors|result error|[ERROR] no input|Error: cannot open x.bin|returned ERROR!
add.asc:40 aclError:100000|the result is wrong|Incorrect result|output does not match|results differ
failed, expected 3 and got 4|#0 failed|error count: 7|max error 0.5: FAIL|测试失败|精度验证不通过|校验未通过
结果错误|结果不一致，位置 0|失败 3 个|错误数：10|用例 0 失败|第0个失败|通过 3，失败 1
TEST_FAILED|CheckFailed!|not ok 1|allclose: False|success: false|the test did not succeed|Result: False|结果不对
Accuracy check: False|Outputs are different|results are not the same|max error 0.5 exceeds tolerance 0.001
"""
PASSING = """
test pass!|[Success] 64 checked, 0 failed|64 passed 0 failed|0 of 64 tests failed|0/64 failed|Failed: 0
failures = 0|passed 64, failed 0|failed 0, passed 64|PASS: 5 FAIL: 0|0 failures, 0 errors|no mismatches found
finished without errors|No errors or mismatches|wrongNum: 0|mismatch count: 0|mismatch rate: 0.00%
error count is 0|fail_count=0|failed: false|max error: 0.001|Error: 1.2e-07
error ratio: 0.0000, tolerance: 0.0001|max abs error = 3|max difference: 0.01|none failed
the call failed as expected|this launch should fail|name  pass/fail|running test_fail_path
reading data/fail/x.bin|[INFO] Check for error messages above.|failed tests: 0|errors: 0|precision error: 0.0001
float16 error: 0.01|failure rate: 0%|测试通过|失败 0 个|失败数：0|通过 64，失败 0|0 个失败|无错误|未发现不一致
错误率：0.00%|最大误差：0.001|不一致的元素个数: 0
transposed: false|running with different sizes|result: no errors|test_failed: 0|no error exceeds the tolerance
长度不对齐
"""


def lines(text):
    return [line for row in text.strip().split("\n") for line in row.split("|")]


def severities(*chunks):
    verdict = PrintedVerdict()
    for chunk in chunks:
        verdict.read(1, chunk)
    finding = verdict.finding([], HostSite("main.asc", 1, "main"))
    return [finding.severity for finding in Ledger(filter(None, [finding])).findings]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_lines(encoding):
    assert [line for line in lines(FAILING) if severities(f"{line}\r\n".encode(encoding)) != ["error"]] == []
    assert [line for line in lines(PASSING) if severities(f"{line}\r\n".encode(encoding))] == []


def test_a_line_may_come_in_pieces():
    assert severities(b"test fai", b"led") == ["error"]
    assert severities(b"failed", b": 0\n") == []
    assert severities(b"1.5 " * 9000, b"2.5 " * 9000, b"test failed\n") == ["error"]


def test_a_later_pass_softens_a_complaint_but_not_a_failure():
    assert severities(b"Mismatch at index 3\ntest pass!\n") == ["warning"]
    assert severities(b"test pass!\nMismatch at index 3\n") == ["error"]
    assert severities(b"case 1 failed\ncase 2 passed\n") == ["error"]
