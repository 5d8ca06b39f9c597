package lane

// Sum adds up values across a launch. A kernel takes it as a parameter of type
// *Sum[T]. The zero value is ready, and a launch adds to what earlier ones left.
//
// Integers wrap. Floats are added exactly and rounded once at the end of the
// launch, so the result does not depend on the order or the number of threads.
type Sum[T int32 | uint32 | float32] struct{ sum reduction }

// Add adds v to the sum. This is the one method that a kernel may call.
func (s *Sum[T]) Add(v T) { s.sum.add(sumKind[T](), bitsOf(v)) }

// Value returns the sum.
func (s *Sum[T]) Value() T { return fromBits[T](s.sum.value(sumKind[T]())) }

// Min finds the least value across a launch, as Go's min does: a NaN wins. It is
// used like [Sum].
type Min[T int32 | uint32 | float32] struct{ least reduction }

// Add offers v. This is the one method that a kernel may call.
func (m *Min[T]) Add(v T) { m.least.add(minKind[T](), bitsOf(v)) }

// Value returns the least value. With none it is the greatest T, or infinity.
func (m *Min[T]) Value() T { return fromBits[T](m.least.value(minKind[T]())) }

// Max finds the greatest value across a launch, as Go's max does: a NaN wins. It is
// used like [Sum].
type Max[T int32 | uint32 | float32] struct{ greatest reduction }

// Add offers v. This is the one method that a kernel may call.
func (m *Max[T]) Add(v T) { m.greatest.add(maxKind[T](), bitsOf(v)) }

// Value returns the greatest value. With none it is the least T, or minus infinity.
func (m *Max[T]) Value() T { return fromBits[T](m.greatest.value(maxKind[T]())) }
