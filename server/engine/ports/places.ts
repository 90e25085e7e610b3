/** Says whether an IP address may be reached. */
export type AddressRule = (address: string) => boolean;
