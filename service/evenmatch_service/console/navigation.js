// Follows the address, and goes back to where it was if someone decides not to leave.
//
// A browser does not say which way it went, so each entry of its history is numbered.

let here = history.state?.place ?? 0;
/** The entry whose view is open. It differs from `here` only while leaving is in question. */
let opened = { place: here, hash: location.hash };
let isAsking = false;

const number = (hash) => history.replaceState({ ...history.state, place: here }, "", hash);
number();

/** Gives the open view's entry another address. */
export function renamePage(hash) {
  if (here !== opened.place) return;
  number(hash);
  opened.hash = location.hash;
}

export function onNavigation({ mayLeave, stay, proceed }) {
  addEventListener("popstate", async () => {
    // A link to the same address replaces its entry.
    const isSame = location.hash === opened.hash;
    here = history.state?.place ?? (isSame && !isAsking ? here : here + 1);
    number();
    if (isAsking) return;
    if (isSame) {
      opened.place = here;
      return stay();
    }
    isAsking = true;
    const isLeaving = await mayLeave();
    isAsking = false;
    if (isLeaving) {
      opened = { place: here, hash: location.hash };
      proceed();
    } else if (here !== opened.place) history.go(opened.place - here);
  });
}
