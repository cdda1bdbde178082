import * as fc from "fast-check";

// Any counterexample kills a mutant; finding the smallest only takes time.
fc.configureGlobal({ ...fc.readConfigureGlobal(), endOnFailure: true });
