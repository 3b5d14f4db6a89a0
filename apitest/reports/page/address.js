// The filter and the open groups live in the address, so that a view can be linked to, and Back returns to it.

const EVERYTHING = { search: "", kind: "", family: "", verdicts: [], open: [] };

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = ([name, empty]) => {
    const value = given.get(name) ?? "";
    return [name, Array.isArray(empty) ? value.split(",").filter(Boolean) : value];
  };
  return Object.fromEntries(Object.entries(EVERYTHING).map(read));
}

// All the letters of one search are one step of the history.
function writeAddress(view, typed) {
  const given = `${new URLSearchParams(Object.entries(view).filter(([, value]) => value.length))}`;
  if (given === location.hash.slice(1)) return;
  history[typed && history.state?.typed ? "replaceState" : "pushState"]({ typed }, "", `#${given}`);
}

const filterKey = (view) => JSON.stringify({ ...view, open: [] });
