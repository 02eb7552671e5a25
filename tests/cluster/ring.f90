! MPI through BINDING, an OpenMP loop, and Lapse's functions through ISO_C_BINDING.
program ring
  use BINDING
  use iso_c_binding
  implicit none
  interface
    subroutine lapse_frame(set) bind(c)
      import :: c_int32_t
      integer(c_int32_t), value :: set
    end subroutine
  end interface
  integer :: rank, token, step, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do step = 0, 9
    if (step == 4) call MPI_Pcontrol(0)
    call MPI_Sendrecv(rank, 1, MPI_INTEGER, 1 - rank, 5, token, 1, MPI_INTEGER, 1 - rank, 5, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    if (step == 4) call MPI_Pcontrol(1)
    call work(token)
    call lapse_frame(0)
  end do
  call MPI_Finalize(error)
end program

subroutine work(total)
  integer :: total, i
  !$omp parallel do schedule(dynamic) reduction(+:total)
  do i = 1, 10
    total = total + i
  end do
end subroutine
