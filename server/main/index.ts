export { handleApiRequest, NONCE_HEADER, ORIGIN_HEADER } from "./handover";
export type { ApiClient } from "./router";
export type * from "./views/system";
