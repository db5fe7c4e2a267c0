// Asking the server, on pages that it serves.

export async function ask(path, body) {
  const response = await fetch(`/${location.pathname.split("/")[1]}/${path}`, { method: "POST", body }).catch(() => {
    throw new Error("The server does not answer. Start it again, and open the address that it prints.");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? `The server refused (${response.status}). Open the address that it printed.`);
}
