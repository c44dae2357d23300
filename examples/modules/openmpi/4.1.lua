whatis("Open MPI, from Debian's openmpi-bin and libopenmpi-dev")
help("Start a program with `mpirun ./program`, or with `srun ./program`.")
family("mpi")
prepend_path("PATH", pathJoin(myFileName():match("(.*)/modules/"), "software/openmpi/bin"))
setenv("SLURM_MPI_TYPE", "pmix")

-- Emulated nodes share one machine, which has far fewer cores than they claim.
if os.getenv("BERTH_EMULATED") then
    setenv("OMPI_MCA_btl", "self,tcp")
    setenv("OMPI_MCA_btl_tcp_if_include", "lo")
    setenv("OMPI_MCA_oob_tcp_if_include", "lo")
    setenv("OMPI_MCA_hwloc_base_binding_policy", "none")
    setenv("OMPI_MCA_mpi_yield_when_idle", "1")
    -- Root may be the only user of a machine that runs the demo.
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
end
