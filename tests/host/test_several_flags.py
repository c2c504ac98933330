"""A launch that is run in a second order starts from the same memory both times."""

from click.testing import CliRunner

from ascinterp.cli import main

PROGRAM = """#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __mix__(0, 1) void gather(__gm__ int* flags)
{
    if (GetBlockIdx() < 2) {
        WriteGmByPassDCache(flags + 16 * GetBlockIdx(), 1);
        return;
    }
    while (ReadGmByPassDCache(flags) + ReadGmByPassDCache(flags + 16) < 2) {}
    flags[32] += 1;
}
int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    int *flags, count;
    aclrtMalloc((void**)&flags, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(flags, 1024, 0, 256);
    gather<<<3, nullptr, nullptr>>>(flags);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&count, 4, flags + 32, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    return count != 1;
}
"""


def test_memory_that_the_host_wrote_in_part_stays_written(tmp_path):
    (tmp_path / "gather.asc").write_text(PROGRAM)
    result = CliRunner().invoke(main, ["run", "--strict", str(tmp_path / "gather.asc")])
    assert result.exit_code == 0, result.output
