// All that is used of the YAML parser. The build makes this a file of its own, which pi loads when it is first needed.
export { parseDocument } from "yaml";
