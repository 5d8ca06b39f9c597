package vm

// Job is some particles of a pool, and what their functions read. The slices that
// are by particle are those of the whole pool, and only From to To of them is touched.
//
// Spawn starts from a record of zeros, and sets every column and the age. Update
// adds DeltaTime to the age before it runs. Both set Killed to 1 or 0.
type Job struct {
	From, To int

	Columns [][]float32 // by [Declarations.Column] plus lane, then by particle
	Age     []float32
	ID      []uint32 // what stands for the particle in its random draws
	Killed  []uint8

	// Emitter gives each particle's row. If it is nil all have the first, which is
	// faster: what depends on the emitter alone is then computed once.
	Emitter []uint32
	// Rows has [Declarations.RowWords] for each emitter. A row that it lacks reads as zeros.
	Rows []float32

	// Birth is read by spawn alone. Its columns start at the particle From. One that is nil reads as zeros.
	Birth [BirthWords][]float32

	DeltaTime  float32
	Seed, Step uint32
}

// Check panics unless the job has all that a function of the effect may touch. Executors
// call it first, so that a mistake of the host's fails alike in all of them.
func (j *Job) Check(f Function, columns int) {
	ok := 0 <= j.From && j.From <= j.To && j.To <= min(len(j.Age), len(j.ID), len(j.Killed)) &&
		len(j.Columns) == columns && (j.Emitter == nil || j.To <= len(j.Emitter))
	for _, column := range j.Columns {
		ok = ok && j.To <= len(column)
	}
	for _, column := range &j.Birth {
		ok = ok && (f != Spawn || column == nil || j.To-j.From <= len(column))
	}
	if !ok {
		panic("vm: the slices of a job do not cover its particles")
	}
}

// Executor is a program that is ready to run. It is safe for concurrent use.
type Executor interface {
	// NewRunner returns the working memory of one thread.
	NewRunner() Runner
	// Close frees what the garbage collector would free later. Runners must not be used after it.
	Close()
}

// Runner runs one job at a time, and allocates nothing. Several may work on
// one pool at once, if their ranges do not overlap.
type Runner interface {
	// Run panics if [Job.Check] does.
	Run(f Function, job *Job)
}
