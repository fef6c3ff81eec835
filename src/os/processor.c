/* The processor's model and instruction sets, as glibc reports them. */
#include "os/machine.h"

#include <stdbool.h>
#include <stdio.h>

#if defined(__x86_64__) || defined(__i386__)
#include <sys/platform/x86.h>

/* Only what a compiler may use. CPUID's other bits change with microcode and kernels. */
static const unsigned features[] = {x86_cpu_SSE3,
                                    x86_cpu_SSSE3,
                                    x86_cpu_SSE4_1,
                                    x86_cpu_SSE4_2,
                                    x86_cpu_SSE4A,
                                    x86_cpu_POPCNT,
                                    x86_cpu_LZCNT,
                                    x86_cpu_MOVBE,
                                    x86_cpu_AES,
                                    x86_cpu_PCLMULQDQ,
                                    x86_cpu_SHA,
                                    x86_cpu_ADX,
                                    x86_cpu_BMI1,
                                    x86_cpu_BMI2,
                                    x86_cpu_AVX,
                                    x86_cpu_AVX2,
                                    x86_cpu_F16C,
                                    x86_cpu_FMA,
                                    x86_cpu_FMA4,
                                    x86_cpu_XOP,
                                    x86_cpu_GFNI,
                                    x86_cpu_VAES,
                                    x86_cpu_VPCLMULQDQ,
                                    x86_cpu_AVX_VNNI,
                                    x86_cpu_AVX512F,
                                    x86_cpu_AVX512CD,
                                    x86_cpu_AVX512BW,
                                    x86_cpu_AVX512DQ,
                                    x86_cpu_AVX512VL,
                                    x86_cpu_AVX512_IFMA,
                                    x86_cpu_AVX512_VBMI,
                                    x86_cpu_AVX512_VBMI2,
                                    x86_cpu_AVX512_VNNI,
                                    x86_cpu_AVX512_BF16,
                                    x86_cpu_AVX512_BITALG,
                                    x86_cpu_AVX512_FP16,
                                    x86_cpu_AVX512_VPOPCNTDQ};

/* A feature's number counts the bits of four registers in each leaf. glibc 2.36's x86_cpu_active()
 * does the same, but overflows an int for a register's last bit. */
static bool is_usable(unsigned feature)
{
    const struct cpuid_feature *leaf = __x86_get_cpuid_feature_leaf(feature / 128);
    return leaf->active_array[feature % 128 / 32] >> feature % 32 & 1;
}

/* The C library has asked already. CPUID itself is slow in a virtual machine. */
struct os_text os_describe_processor(void)
{
    struct os_text result;
    const unsigned stepping = 0xf;
    unsigned long long usable = 0;
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        usable |= (unsigned long long)is_usable(features[i]) << i;
    snprintf(result.text, sizeof result.text, "model %x with %llx",
             __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[0] & ~stepping, usable);
    return result;
}

#else
#include <sys/auxv.h>

struct os_text os_describe_processor(void)
{
    struct os_text result;
    snprintf(result.text, sizeof result.text, "with %lx %lx", getauxval(AT_HWCAP),
             getauxval(AT_HWCAP2));
    return result;
}
#endif
