// GraphiQL 4 edits with CodeMirror. Later versions use Monaco, which is several times
// larger and needs inline styles that our Content-Security-Policy forbids.
import { createGraphiQLFetcher } from "@graphiql/toolkit";
import { setNonce } from "get-nonce";
import { GraphiQL } from "graphiql";
import { createClient } from "graphql-ws";
import { createElement } from "react";
import { createRoot } from "react-dom/client";
import "graphiql/style.css";
import "./graphiql.css";
import examples from "./examples.graphql";

// The page is served at the endpoint's own address, whatever prefix a proxy puts before it.
const endpoint = location.origin + location.pathname;

// Made anew for each operation, so that a socket never outlives the token it was opened with.
async function fetcher(operation, options) {
  const headers = new Headers(options?.headers);
  // The server refuses a wrong token, so the blank that the editor starts with is not sent.
  if (/^(bearer)?$/i.test(headers.get("Authorization") ?? "")) headers.delete("Authorization");
  const wsClient = createClient({
    url: endpoint.replace(/^http/, "ws"),
    connectionParams: { Authorization: headers.get("Authorization") ?? undefined },
    // A silent retry would hide a refusal, or skip the changes made in between.
    retryAttempts: 0,
  });
  const send = createGraphiQLFetcher({ url: endpoint, wsClient, enableIncrementalDelivery: false });
  return send(operation, { ...options, headers: Object.fromEntries(headers) });
}

// Menus and dialogs add a style element, which the policy allows only with the page's nonce.
setNonce(document.querySelector("link[rel=stylesheet]").nonce);

createRoot(document.getElementById("graphiql")).render(
  createElement(GraphiQL, {
    fetcher,
    defaultQuery: examples,
    defaultHeaders: JSON.stringify({ Authorization: "Bearer " }, null, 2),
    defaultEditorToolsVisibility: "headers",
  }),
);
