/* Works out pi as the area under 4 / (1 + x * x), of which each rank takes a part. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    const int strips = 1000000;
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    double part = 0, whole;
    for (int strip = rank; strip < strips; strip += size) {
        const double x = (strip + 0.5) / strips;
        part += 4 / (1 + x * x) / strips;
    }
    MPI_Allreduce(&part, &whole, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    const char* node = getenv("SLURMD_NODENAME");
    printf("rank %d of %d on %s: pi is %.8f\n", rank, size, node ? node : "this host", whole);
    return MPI_Finalize();
}
