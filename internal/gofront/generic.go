package gofront

// Putting type arguments in place of type parameters.

import "go/types"

// instance gives the type parameters of a function, and of its receiver, their arguments.
type instance struct {
	context *types.Context
	// It holds those at first, and then every type that has been asked about.
	types map[types.Type]types.Type
}

func (in *instance) bind(params *types.TypeParamList, args []types.Type) {
	for i := range params.Len() {
		if in.types == nil {
			in.types = map[types.Type]types.Type{}
		}
		in.types[params.At(i)] = args[i]
	}
}

func (in *instance) of(t types.Type) types.Type {
	if in.types == nil || t == nil {
		return t
	}
	made, known := in.types[t]
	if !known {
		in.types[t] = t // for a local type that points to itself
		made = in.substitute(t)
		in.types[t] = made
	}
	return made
}

func (in *instance) list(list *types.TypeList) []types.Type {
	made := make([]types.Type, list.Len())
	for i := range made {
		made[i] = in.of(list.At(i))
	}
	return made
}

func (in *instance) substitute(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return in.of(t)
	case *types.Pointer:
		return types.NewPointer(in.of(t.Elem()))
	case *types.Slice:
		return types.NewSlice(in.of(t.Elem()))
	case *types.Array:
		return types.NewArray(in.of(t.Elem()), t.Len())
	case *types.Struct:
		fields := make([]*types.Var, t.NumFields())
		for i := range fields {
			f := t.Field(i)
			fields[i] = types.NewField(f.Pos(), f.Pkg(), f.Name(), in.of(f.Type()), f.Embedded())
		}
		return types.NewStruct(fields, nil)
	case *types.Named:
		return in.named(t)
	}
	return t
}

func (in *instance) named(t *types.Named) types.Type {
	if name := t.Obj(); name.Pkg() != nil && name.Parent() != name.Pkg().Scope() {
		// A local type may mention the parameters of its function, and has no methods of its own.
		return in.of(t.Underlying())
	}
	if t.TypeArgs().Len() == 0 {
		return t
	}
	made, _ := types.Instantiate(in.context, t.Origin(), in.list(t.TypeArgs()), false) // only validating fails
	return made
}
