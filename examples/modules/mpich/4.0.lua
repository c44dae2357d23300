whatis("MPICH, from Debian's mpich and libmpich-dev")
help("Start a program with `mpiexec ./program`. Debian's build does not speak PMIx, so srun cannot start it.")
family("mpi")
prepend_path("PATH", pathJoin(myFileName():match("(.*)/modules/"), "software/mpich/bin"))

-- Emulated nodes share one machine, so they can share memory. Over TCP, MPICH 4.0 often hangs in MPI_Finalize.
if os.getenv("BERTH_EMULATED") then
    setenv("UCX_TLS", "self,sysv")
end
