/* OpenMP constructs with no instrumentation. test_openmp.sh finds their lines by the comments. */
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static int fibonacci(int n) {
    int a = 0, b = 0;
    if (n < 2)
        return n;
#pragma omp task shared(a) /* first */
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

int main(void) {
    int sum = 0, result = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum) /* loops */
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 30; i++)
            sum += i;
#pragma omp for schedule(static)
        for (int i = 0; i < 30; i++)
            sum += i;
    }
    atomic_int arrived = 0;
#pragma omp parallel num_threads(3) /* uneven */
    {
        for (arrived++; arrived < 3;)
            usleep(1000);
        if (omp_get_thread_num() == 2)
            usleep(500000);
    }

    usleep(1000000);
#pragma omp parallel num_threads(3) /* tasks */
#pragma omp single
    result = fibonacci(8);
    printf("%d %d\n", sum, result);
    return 0;
}
