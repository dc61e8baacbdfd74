// Asking the server for the parts of a file's page.

/** The text at `address`. Where that redirects, it is the address that it leads to. */
export async function request(address) {
  const response = await fetch(address, { headers: { "irloom-address": "1" } });
  const text = await response.text();
  // The file has changed, so nothing on this page has any use for an answer.
  if (response.status === 409) return new Promise(() => location.reload());
  if (response.ok) return text;
  const page = new DOMParser().parseFromString(text, "text/html");
  throw new Error(page.querySelector(".notice p")?.textContent ?? response.statusText);
}

/** A function that fills `element` from an address, and tells whether no later call has overtaken it. */
export function filler(element) {
  let calls = 0;
  return async (address) => {
    const call = ++calls;
    const html = address ? await request(address) : "";
    if (call === calls) element.innerHTML = html;
    return call === calls;
  };
}
