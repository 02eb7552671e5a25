! Poisson's equation on a rectangle, by conjugate gradients: MPI across strips of columns, OpenMP
! within a strip.
!
!     mpirun -n 4 lapse record -o run.lapse --mpi -- ./poisson
!     lapse imbalance run.lapse
!
! The imbalance is deliberate. The columns are shared out carelessly, and the last rank has three
! times as many as each of the others, which wait for it in every dot product.
program poisson
  use, intrinsic :: iso_fortran_env, only: real64
  use lapse
  use mpi_f08
  implicit none

  integer, parameter :: rows = 1024, usual_columns = 48, most_steps = 2000
  real(real64), parameter :: tolerance = 1.0e-2_real64
  ! Columns 0 and columns + 1 are copies of the neighbours' edges, and the rim stays zero.
  real(real64), allocatable, dimension(:, :) :: solution, residual, direction, applied
  real(real64) :: squares, first_squares, next_squares, step_length
  integer :: rank, ranks, columns, step, threading
  character(60) :: line

  call MPI_Init_thread(MPI_THREAD_FUNNELED, threading)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  columns = merge(3*usual_columns, usual_columns, rank == ranks - 1)

  ! Setting up is of no interest here.
  call lapse_suspend()
  allocate (solution(0:rows + 1, 0:columns + 1), source=0.0_real64)
  allocate (residual, direction, applied, source=solution)
  residual(1:rows, 1:columns) = 1
  direction = residual
  squares = dot(residual, residual)
  first_squares = squares
  call lapse_resume()

  do step = 1, most_steps
    call exchange_edges(direction)
    call apply_laplacian(direction, applied)
    step_length = squares/dot(direction, applied)
    call combine(solution, 1.0_real64, step_length, direction)
    call combine(residual, 1.0_real64, -step_length, applied)
    next_squares = dot(residual, residual)
    call combine(direction, next_squares/squares, 1.0_real64, residual)
    squares = next_squares
    call lapse_plot('residual', sqrt(squares/first_squares))
    call lapse_frame()
    if (squares < tolerance**2*first_squares) exit
  end do

  write (line, '(a, es8.2, a, i0, a)') 'residual ', sqrt(squares/first_squares), ' after ', &
    min(step, most_steps), ' steps'
  call lapse_message(line)
  if (rank == 0) print '(a)', trim(line)
  call MPI_Finalize()

contains

  subroutine exchange_edges(field)
    real(real64), intent(inout), contiguous :: field(0:, 0:)
    type(lapse_zone) :: zone
    integer :: left, right
    call lapse_begin(zone, 'exchange edges')
    left = merge(rank - 1, MPI_PROC_NULL, rank > 0)
    right = merge(rank + 1, MPI_PROC_NULL, rank < ranks - 1)
    call MPI_Sendrecv(field(1:rows, columns), rows, MPI_DOUBLE_PRECISION, right, 0, &
                      field(1:rows, 0), rows, MPI_DOUBLE_PRECISION, left, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Sendrecv(field(1:rows, 1), rows, MPI_DOUBLE_PRECISION, left, 1, &
                      field(1:rows, columns + 1), rows, MPI_DOUBLE_PRECISION, right, 1, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call lapse_end(zone)
  end subroutine

  ! Each thread has a zone for its share of the loop.
  subroutine apply_laplacian(field, result)
    real(real64), intent(in), contiguous :: field(0:, 0:)
    real(real64), intent(inout), contiguous :: result(0:, 0:)
    type(lapse_zone) :: zone
    integer :: j
    !$omp parallel private(zone)
    call lapse_begin(zone, 'apply Laplacian')
    !$omp do
    do j = 1, columns
      result(1:rows, j) = 4*field(1:rows, j) - field(0:rows - 1, j) - field(2:rows + 1, j) &
                          - field(1:rows, j - 1) - field(1:rows, j + 1)
    end do
    !$omp end do nowait
    call lapse_end(zone)
    !$omp end parallel
  end subroutine

  real(real64) function dot(a, b)
    real(real64), intent(in), contiguous :: a(0:, 0:), b(0:, 0:)
    type(lapse_zone) :: zone
    real(real64) :: own
    integer :: j
    call lapse_begin(zone, 'dot product')
    own = 0
    !$omp parallel do reduction(+:own)
    do j = 1, columns
      own = own + dot_product(a(1:rows, j), b(1:rows, j))
    end do
    call MPI_Allreduce(own, dot, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    call lapse_end(zone)
  end function

  subroutine combine(field, own_weight, other_weight, other)
    real(real64), intent(inout), contiguous :: field(0:, 0:)
    real(real64), intent(in) :: own_weight, other_weight
    real(real64), intent(in), contiguous :: other(0:, 0:)
    type(lapse_zone) :: zone
    integer :: j
    call lapse_begin(zone, 'combine')
    !$omp parallel do
    do j = 1, columns
      field(1:rows, j) = own_weight*field(1:rows, j) + other_weight*other(1:rows, j)
    end do
    call lapse_end(zone)
  end subroutine

end program
