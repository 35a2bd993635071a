! Work for gfortran, and then for libgfortran's arrays and formats.
program solve
  implicit none
  integer, parameter :: n = 80
  real(8), allocatable :: a(:, :), x(:)
  character(40) :: line
  integer :: i, j
  a = reshape([((1d0 / (i + j), i = 1, n), j = 1, n)], [n, n])
  x = [(1d0, i = 1, n)]
  do i = 1, 30
    x = matmul(matmul(a, transpose(a)), x)
    x = x / norm2(x)
  end do
  write (line, '(es20.10)') maxval(cshift(x, 7))
  print '(a, 5f12.8)', trim(adjustl(line)), pack(x(1:5), x(1:5) > 0)
end program solve
